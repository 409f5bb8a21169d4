// Built from plugin/panel by `make panel`. Do not edit.
"use strict";(()=>{var $o=Object.create;var gt=Object.defineProperty;var Do=Object.getOwnPropertyDescriptor;var Lo=Object.getOwnPropertyNames;var qo=Object.getPrototypeOf,Io=Object.prototype.hasOwnProperty;var X=(e,t)=>()=>{try{return t||e((t={exports:{}}).exports,t),t.exports}catch(o){throw t=0,o}};var Fo=(e,t,o,r)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of Lo(t))!Io.call(e,n)&&n!==o&&gt(e,n,{get:()=>t[n],enumerable:!(r=Do(t,n))||r.enumerable});return e};var u=(e,t,o)=>(o=e!=null?$o(qo(e)):{},Fo(t||!e||!e.__esModule?gt(o,"default",{value:e,enumerable:!0}):o,e));var he=X((Hr,ht)=>{ht.exports=window.__foo__});var vt=X((Kr,bt)=>{bt.exports=window.__fop__});var y=X((Vr,wt)=>{wt.exports=window.React});var yt=X((Ur,xt)=>{xt.exports=window.__fou__});var ne=X((Yr,_t)=>{_t.exports=window.__fos__});var A=X((Xr,Rt)=>{Rt.exports=window.__mui__});var Qe=X((Zr,Tt)=>{Tt.exports=window.recoil});var ge=u(he(),1),Ge=u(vt(),1);var J=u(y(),1);var _e=u(y(),1),N=(0,_e.createContext)(""),Re=(0,_e.createContext)(""),_=(0,_e.createContext)({shown:null,show(){}});var Ue=new Set;function jo(e){return Ue.add(e),()=>Ue.delete(e)}function Z(e,t){return`pearl-ops/1/${encodeURIComponent(e)}/${t}`}function Oe(e,t,o){localStorage.setItem(Z(e,t),JSON.stringify(o)),Te.delete(Z(e,t));for(let r of Ue)r()}var Te=new Map;function Ho(e){return Te.has(e)||Te.set(e,localStorage.getItem(e)),Te.get(e)??null}function g(e,t){let o=(0,J.useContext)(N),r=(0,J.useSyncExternalStore)(jo,()=>Ho(Z(o,e))),n=(0,J.useMemo)(()=>JSON.parse(r??"null"),[r]),s=(0,J.useCallback)(a=>Oe(o,e,a),[o,e]);return[n??t,s]}var kt=u(he(),1),Nt=u(yt(),1),be="@pearl-ops/pearl-ops",Ct=`${be}/weak_slices`;function St(e,t){if(t)throw new Error(String(t));let{answer:o,problem:r}=e;if(r)throw new Error(r);return o}async function O(e,t,o={}){let r={operator_uri:Ct,dataset_name:e,params:{event:t,arguments:o}},n=await(0,Nt.getFetchFunction)()("POST","/operators/execute",r);return St(n.result,n.error_message||n.error)}function Pe(e,t={}){return new Promise((o,r)=>{(0,kt.executeOperator)(Ct,{event:e,arguments:t},{skipErrorNotification:!0,callback:({result:n,error:s,errorMessage:a})=>{try{o(St(n,a||s))}catch(l){r(l)}}}).catch(r)})}function C(e){return e instanceof Error&&e.message||"The App's server did not answer; see that it still runs."}var Po=u(he(),1),Ve=u(ne(),1),Y=u(A(),1),K=u(y(),1),Ao=u(Qe(),1);var ee=u(y(),1);var Ko=40,Ye=class{constructor(t){this.request=t}request;state={};listeners=new Set;isAsking=!1;isOutdated=!1;subscribe=t=>(this.listeners.add(t),()=>this.listeners.delete(t));get isWatched(){return this.listeners.size>0}async refresh(){if(this.isOutdated=!0,!this.isAsking){for(this.isAsking=!0;this.isOutdated;){this.isOutdated=!1,this.state=await this.request().then(t=>({answer:t}),t=>({problem:C(t)}));for(let t of this.listeners)t()}this.isAsking=!1}}},se=new Map;function Vo(e,t,o){let r=JSON.stringify([e,t,o]),n=se.get(r)??new Ye(()=>O(e,t,o));se.delete(r),se.set(r,n);for(let[s,a]of se)se.size>Ko&&!a.isWatched&&se.delete(s);return n}function x(e,t={},o=null){let r=Vo((0,ee.useContext)(N),e,t),n=(0,ee.useContext)(Re);return(0,ee.useEffect)(()=>{r.refresh()},[r,n,o]),(0,ee.useSyncExternalStore)(r.subscribe,()=>r.state)}var Pt=u(ne(),1),ae=u(y(),1),At=u(Qe(),1);var Ot=3e3,Go=1e3;function Xe(e){let[t,o]=(0,ae.useState)(0);return(0,ae.useEffect)(()=>{let r=setInterval(()=>document.hidden||o(n=>n+1),e);return()=>clearInterval(r)},[e]),t}function Et(){let[e,t]=(0,ae.useState)(Ot),o=Xe(e)+(0,At.useRecoilValue)(Pt.refresher),{answer:r}=x("pulse",{},o),n=r?.jobs??[],s=n.some(a=>a.status==="running");return(0,ae.useEffect)(()=>t(s?Go:Ot),[s]),{stamp:r?.stamp,jobs:n,isBusy:s}}var Jo=800,Wo=50,Ze=class{constructor(t,o,r){this.dataset=t;this.key=o;let n=JSON.parse(localStorage.getItem(o)??"null");this.state={outbox:[],history:[],draft:null,...n,dealer:r,cards:[]}}dataset;key;state;listeners=new Set;isSending=!1;timer;subscribe=t=>(this.listeners.add(t),()=>this.listeners.delete(t));get drafted(){let{draft:t,cards:o}=this.state;return t&&t.id===o[0]?.id?t.values:{}}get question(){return this.state.cards[0]?.questions.find(({name:t})=>!Object.hasOwn(this.drafted,t))}answer(t,o,r){let{cards:n,outbox:s,history:a}=this.state;if(t!==n[0]||o!==this.question)return;let l={...this.drafted,[o.name]:r};if(Object.keys(l).length<t.questions.length){this.update({draft:{id:t.id,values:l}});return}this.update({cards:n.slice(1),draft:null,history:[...a,{card:t,values:l}].slice(-Wo),outbox:[...s,{id:t.id,values:l,is_undo:!1}]}),this.sendSoon()}undo(){let{cards:t,outbox:o,history:r}=this.state,n=r.at(-1);Object.keys(this.drafted).length?this.update({draft:null}):n&&(this.update({cards:[n.card,...t.filter(({id:s})=>s!==n.card.id)],history:r.slice(0,-1),outbox:[...o,{id:n.card.id,values:n.values,is_undo:!0}]}),this.sendSoon())}open(){this.update({cards:[],standing:void 0}),this.send()}async send(){if(this.isSending)return;this.isSending=!0;let{dealer:t,outbox:o}=this.state;try{let r={...t.args,reviewer:Uo(),changes:o},{cards:n,...s}=await O(this.dataset,t.event,r),a=this.state.outbox.slice(o.length),l=new Set([...this.state.cards,...a].map(({id:m})=>m)),p=Math.max(n.length-this.state.cards.length,0),i=[...this.state.cards,...n.filter(({id:m})=>!l.has(m)).slice(0,p)];this.update({cards:i,outbox:a,standing:s,problem:void 0}),a.length&&this.sendSoon()}catch(r){this.update({problem:C(r)})}this.isSending=!1}sendSoon(){this.timer??=window.setTimeout(()=>{this.timer=void 0,this.send()},Jo)}update(t){this.state={...this.state,...t};let{dealer:o,outbox:r,history:n,draft:s}=this.state;localStorage.setItem(this.key,JSON.stringify({dealer:o,outbox:r,history:n,draft:s}));for(let a of this.listeners)a()}},zt=new Map;function et(e,t){let o=Z(e,`deck/${JSON.stringify(t)}`),r=zt.get(o)??new Ze(e,o,t);return zt.set(o,r),r}function Mt(e){for(let t of Object.keys(localStorage).filter(o=>o.startsWith(Z(e,"deck/")))){let{dealer:o,outbox:r}=JSON.parse(localStorage.getItem(t)??"");r.length&&et(e,o).send()}}function Uo(){let e=Z("","reviewer"),t=localStorage.getItem(e)??crypto.getRandomValues(new Uint32Array(3)).join("-");return localStorage.setItem(e,t),t}var $t=u(ne(),1),ie=u(A(),1),ze=u(y(),1);function f(e){return e.toLocaleString("en-US")}function R(e){let t=e>0&&e<.01||e>.99&&e<1;return`${(100*e).toFixed(t?1:0)}%`}function Ae([e,t]){let o=t-e<.02?1:0;return`${(100*e).toFixed(o)}\u2013${(100*t).toFixed(o)}%`}function Ee(e){return`${e<0?"\u2212":"+"}${Math.abs(100*e).toFixed(1)}`}function W(e){return String(Number(e.toPrecision(3)))}function S(e){return e.charAt(0).toUpperCase()+e.slice(1)}function Bt(e){return new Date(e).toLocaleString(void 0,{dateStyle:"medium",timeStyle:"short"})}function E(e){return`${100*Math.min(Math.max(e,0),1)}%`}function Dt({jobs:e}){return e.map(t=>React.createElement(Qo,{key:`${t.id} ${t.status}`,job:t}))}function Qo({job:e}){let t=(0,ze.useContext)(N),o=(0,$t.useNotification)(),[r,n]=(0,ze.useState)(!1),s=S(e.title);function a(l){n(!0),O(t,l,{job:e.id}).catch(p=>{n(!1),o({msg:C(p),variant:"error"})})}return e.status!=="running"&&e.status!=="queued"?r?null:React.createElement(ie.Alert,{severity:e.status==="finished"?"success":"error",onClose:()=>a("dismiss_job")},React.createElement("b",null,s,": ",e.status,".")," ",React.createElement("span",{className:"po-message"},e.text)):React.createElement("section",{className:"po-card po-job","aria-label":s},React.createElement("div",{className:"po-row"},React.createElement("div",{className:"po-grow"},React.createElement("b",null,s),React.createElement("p",{className:"po-quiet"},e.text)),React.createElement(ie.Button,{size:"small",variant:"outlined",color:"secondary",disabled:r,onClick:()=>a("cancel_job")},"Cancel")),e.status==="running"&&React.createElement(ie.LinearProgress,{"aria-label":s,variant:e.share===null?"indeterminate":"determinate",value:100*(e.share??0)}))}var Ht=u(y(),1);function tt({share:e,interval:t,mark:o,tone:r="bad"}){return React.createElement("svg",{className:"po-bar","data-tone":r,height:"18","aria-hidden":!0},React.createElement("rect",{className:"po-track",y:"4",width:"100%",height:"10",rx:"3"}),React.createElement("rect",{className:"po-fill",y:"4",width:E(e),height:"10",rx:"3"}),t&&React.createElement("g",{className:"po-whisker"},React.createElement("line",{x1:E(t[0]),x2:E(t[1]),y1:"9",y2:"9"}),React.createElement("line",{x1:E(t[0]),x2:E(t[0]),y1:"5",y2:"13"}),React.createElement("line",{x1:E(t[1]),x2:E(t[1]),y1:"5",y2:"13"})),typeof o=="number"&&React.createElement("line",{className:"po-mark",x1:E(o),x2:E(o),y1:"1",y2:"17"}))}function z({label:e,figure:t,isPressed:o,onClick:r,children:n,...s}){let a=React.createElement(React.Fragment,null,React.createElement("span",{className:"po-bar-label"},e),React.createElement(tt,{...s}),React.createElement("span",{className:"po-bar-figure"},t),n);return r?React.createElement("button",{type:"button",className:"po-bar-row po-press","aria-pressed":o,onClick:r},a):React.createElement("div",{className:"po-bar-row"},a)}function ot({cause:e,children:t}){return React.createElement("span",{className:"po-key","data-cause":e.cause},e.words," ",t??React.createElement("b",null,f(e.count)))}function Lt({causes:e}){let t=e.reduce((r,n)=>r+n.count,0),o=0;return React.createElement("div",{className:"po-causes"},React.createElement("svg",{width:"100%",height:"8","aria-hidden":!0},e.map(({cause:r,count:n})=>(o+=n,React.createElement("rect",{key:r,"data-cause":r,x:E((o-n)/t),width:E(n/t)})))),React.createElement("div",{className:"po-legend"},React.createElement("b",null,"Why"),e.map(r=>React.createElement(ot,{key:r.cause,cause:r}))))}var pe=u(y(),1);var qt=200,st=640,Yo=16,Xo=600,te=new Map,le=[],rt=!1;function nt(e,t,o){return JSON.stringify([e,t.path,It(t),o])}function It({box:e,other_box:t}){if(!t)return e;let o=Math.min(e[0],t[0]),r=Math.min(e[1],t[1]);return[o,r,Math.max(e[0]+e[2],t[0]+t[2])-o,Math.max(e[1]+e[3],t[1]+t[3])-r]}async function Zo(){rt=!0;for(let e=le[0];e;e=le[0]){let{dataset:t,side:o}=e,r=le.filter(a=>a.dataset===t&&a.side===o).slice(0,Yo);le=le.filter(a=>!r.includes(a));let n=r.map(({crop:a})=>({path:a.path,box:It(a)})),s=await O(t,"tiles",{crops:n,side:o}).catch(a=>r.map(()=>C(a)));for(let[a,l]of r.entries())l.resolve(s[a]??"")}rt=!1}function at(e,t,o){let r=nt(e,t,o),n=te.get(r);if(n)return n;let s={promise:new Promise(a=>le.push({dataset:e,crop:t,side:o,resolve:a}))};s.promise.then(a=>{s.picture=a,typeof a=="string"&&te.delete(r)}),te.set(r,s);for(let a of te.keys()){if(te.size<=Xo)break;te.delete(a)}return queueMicrotask(()=>rt||Zo()),s}function Me(e,t){let o=(0,pe.useContext)(N),r=e.map(a=>nt(o,a,t)),[n,s]=(0,pe.useState)(new Map);return(0,pe.useEffect)(()=>{let a=!0,l=new Map;for(let p of e)at(o,p,t).promise.then(i=>{l.set(nt(o,p,t),i),a&&s(new Map(l))});return()=>{a=!1}},[r.join()]),r.map(a=>n.get(a)??te.get(a)?.picture)}function it({crop:e,picture:t}){if(typeof t!="object")return React.createElement("span",{className:"po-tile po-absent",title:t},t&&"no image");let[o,r,n,s]=t.window,[a,l]=t.image_size,p=m=>({x:m[0]*a,y:m[1]*l,width:m[2]*a,height:m[3]*l}),i=e.box[2]>=1&&e.box[3]>=1;return React.createElement("svg",{className:"po-tile",viewBox:t.window.join(" "),style:{aspectRatio:n/s},role:"img"},React.createElement("title",null,e.path.split(/[/\\]/).at(-1)),React.createElement("image",{href:t.uri,x:o,y:r,width:n,height:s,preserveAspectRatio:"none"}),!i&&React.createElement("rect",{className:"po-box",...p(e.box)}),e.other_box&&React.createElement("rect",{className:"po-box po-other",...p(e.other_box)}))}function B({crops:e,isLow:t}){let o=Me(e,qt);return e.length?React.createElement("span",{className:t?"po-strip po-low":"po-strip"},e.map((r,n)=>React.createElement(it,{key:n,crop:r,picture:o[n]}))):null}var Ft=u(he(),1),F=u(A(),1),Be=u(y(),1);function w({operator:e,label:t,params:o={},...r}){let n=(0,Ft.usePromptOperatorInput)();return React.createElement(F.Button,{size:"small",variant:"outlined",...r,onClick:()=>n(`${be}/${e}`,o)},t)}function T({label:e,value:t,options:o,onChange:r}){return React.createElement(F.TextField,{select:!0,className:"po-field",size:"small",color:"secondary",label:e,value:t,onChange:n=>r(n.target.value)},o.map(([n,s])=>React.createElement(F.MenuItem,{key:n,value:n},s)))}function L(e){return e.map(t=>[t,t])}function $e(e){return e.map(({key:t,title:o,made:r})=>[t,React.createElement("span",{key:t},o," ",React.createElement("span",{className:"po-quiet"},"\xB7 ",Bt(r)))])}function U({label:e,value:t,options:o,onChange:r}){return React.createElement(F.ToggleButtonGroup,{className:"po-switch",exclusive:!0,size:"small","aria-label":e,value:t},o.map(([n,s])=>React.createElement(F.ToggleButton,{key:n,value:n,onClick:()=>r(n)},s)))}function D({label:e,value:t,onChange:o,placeholder:r,isNumber:n}){let[s,a]=(0,Be.useState)(t);(0,Be.useEffect)(()=>a(t),[t]);let l=!!n&&Number.isNaN(Number(s)),p=()=>s===t||l||o(s.trim());return React.createElement(F.TextField,{className:n?"po-field po-narrow":"po-field",size:"small",color:"secondary",label:e,placeholder:r,value:s,error:l,helperText:l&&"Type a number.",InputLabelProps:{shrink:!0},onChange:i=>a(i.target.value),onBlur:p,onKeyDown:i=>i.key==="Enter"&&p()})}var ve=u(A(),1);function k({from:e,children:t}){return e.problem?React.createElement(ve.Alert,{severity:"error"},e.problem):e.answer===void 0?React.createElement(ve.Skeleton,{variant:"rounded",height:160,animation:!1,"aria-busy":!0}):t(e.answer)}function P({title:e,actions:t,children:o}){return React.createElement("section",{className:"po-card po-empty"},React.createElement("svg",{className:"po-emblem",viewBox:"0 0 132 64","aria-hidden":!0},[4,50,96].map(r=>React.createElement("g",{key:r,transform:`translate(${r} 2)`,className:r===50?"po-emblem-missed":void 0},React.createElement("rect",{width:"32",height:"60",rx:"3"}),React.createElement("circle",{cx:"16",cy:"14",r:"6"}),React.createElement("path",{d:"M8 26q0-4 4-4h8q4 0 4 4v13h-3v15h-10v-15h-3z"})))),React.createElement("h2",null,e),o,React.createElement("div",{className:"po-row"},t.map((r,n)=>n?React.createElement(w,{key:r.label,...r,color:"secondary"}):React.createElement(w,{key:r.label,...r,variant:"contained"}))))}function Q({text:e,operator:t,params:o}){return e?React.createElement(ve.Alert,{severity:"warning",action:React.createElement(w,{operator:t,label:"Run again",params:o,color:"inherit"})},e):null}function M({title:e,children:t}){return React.createElement("details",{className:"po-more"},React.createElement("summary",null,e),React.createElement("div",{className:"po-stack"},t))}function h({of:e}){return[...new Set(e)].map(t=>React.createElement("p",{key:t,className:"po-quiet"},t))}var er={lead:"Stands out from chance. Nobody has checked its people yet.",confirmed:"A review of its people bore it out.",refuted:"A review found it less weak than its tags suggest.",fixed:"A retrained detector no longer misses it more than others.",suspected:"Its rate rose, though not surely enough to call it worse."};function j({is:e}){return React.createElement("span",{className:"po-state","data-state":e,title:er[e]},e)}var jt=["newly missed","newly found","missed by both"];function Kt(){let[e,t]=g("comparison",null);return React.createElement(k,{from:x("comparison",{key:e})},o=>o?React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(T,{label:"Comparison",value:o.key,options:$e(o.comparisons),onChange:t}),React.createElement(w,{operator:"compare_detectors",label:"New",color:"secondary"})),React.createElement(Q,{text:o.staleness,operator:"compare_detectors",params:o.again}),React.createElement(tr,{comparison:o})):React.createElement(P,{title:"Whom does the new detector lose?",actions:[{operator:"compare_detectors",label:"Compare detectors"},{operator:"import_predictions",label:"Import predictions"}]},React.createElement("p",null,"No comparison yet. Put two detectors' predictions in two fields, then compare them on the same people.")))}function tr({comparison:e}){let t=x("changed_people",{key:e.key}).answer,{slices:o,false_positives:r}=e,n=a=>(a/(r?.images??1)).toFixed(2),[s]=o;return React.createElement(React.Fragment,null,s&&React.createElement("section",{className:"po-card","aria-label":"Everyone"},React.createElement("div",{className:"po-figure"},React.createElement("strong",{"data-tone":s.after>s.before?"bad":"good"},React.createElement("span",{className:"po-before"},R(s.before)," \u2192 "),R(s.after)),React.createElement("span",null,React.createElement("b",null,"of ",e.noun," missed"),r&&React.createElement("span",{className:"po-quiet"},n(r.before)," \u2192 ",n(r.after)," false positives an image")))),o.map((a,l)=>React.createElement(or,{key:`${a.state} ${a.description}`,comparison:e,position:l,people:t?.[l]})),o.length===1&&React.createElement("h3",null,"No kind of ",e.noun," changed more than everyone did."),React.createElement("div",{className:"po-row"},React.createElement(w,{operator:"check",label:"Check requirements",color:"secondary"})),React.createElement(M,{title:"Method and caveats"},React.createElement(h,{of:e.method})))}function or({comparison:e,position:t,people:o}){let r=(0,Ht.useContext)(_),n=e.slices[t];if(!n)return null;let s=i=>`${e.key} ${t} ${i}`,a=jt.find(i=>r.shown===s(i)),l=i=>r.show(s(i),"show_change",{key:e.key,position:t,outcome:i}),p=i=>`${S(i)} ${o?f(o.counts[i]??0):""}`;return React.createElement("article",{className:"po-card po-slice","data-open":!!a,"aria-label":n.description},React.createElement("button",{type:"button",className:"po-press po-stack","aria-expanded":!!a,onClick:()=>l(n.main_change)},React.createElement("span",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},S(n.description)),t>0&&React.createElement(j,{is:n.state})),o&&o.crops.length>0&&React.createElement("span",{className:"po-quiet"},S(n.main_change),":"),o&&React.createElement(B,{crops:o.crops}),React.createElement(De,{change:n,names:[e.before,e.after]})),a&&React.createElement("div",{className:"po-stack po-opened"},React.createElement(U,{label:"Show in the grid",value:a,onChange:l,options:jt.map(i=>[i,p(i)])})))}function De({change:e,names:t}){let{before:o,after:r,interval:n,size:s}=e;return React.createElement("span",{className:"po-pair"},React.createElement(z,{label:t[0],share:o,tone:"plain",figure:`${R(o)} missed`}),React.createElement(z,{label:t[1],share:r,tone:r>o?"bad":"good",figure:`${R(r)} missed`}),React.createElement("span",{className:"po-quiet"},Ee(r-o)," points among ",f(s),", likely ",Ee(n[0])," to ",Ee(n[1])))}var Vt=u(ne(),1),we=u(y(),1);function oe({rows:e,columns:t,cell:o}){return React.createElement("div",{className:"po-scroll"},React.createElement("table",{className:"po-heatmap"},React.createElement("thead",null,t.name&&React.createElement("tr",null,React.createElement("td",null),React.createElement("th",{className:"po-axis",colSpan:t.values.length},t.name)),React.createElement("tr",null,React.createElement("td",{className:"po-axis"},e.name),t.values.map(r=>React.createElement("th",{key:r,scope:"col"},r)))),React.createElement("tbody",null,e.values.map((r,n)=>React.createElement("tr",{key:r},React.createElement("th",{scope:"row"},r),t.values.map((s,a)=>React.createElement("td",{key:s},React.createElement(rr,{cell:o(n,a),place:`${r}, ${s}`}))))))))}function rr({cell:e,place:t}){if(!e)return React.createElement("span",{className:"po-cell po-blank"});let o={"data-tone":e.tone,style:{"--heat":`${Math.round(70*e.heat)}%`}},r=React.createElement(React.Fragment,null,React.createElement("b",null,e.text)," ",e.note&&React.createElement("small",null,e.note));if(!e.onClick)return React.createElement("span",{className:"po-cell",...o},r);let n=`${t}: ${e.text} ${e.note??""}`.trim();return React.createElement("button",{type:"button",className:"po-cell",...o,"aria-label":n,"aria-pressed":e.isPressed,onClick:e.onClick},r)}function Gt(){let e=(0,we.useContext)(N),t=(0,Vt.useNotification)(),[o,r]=g("coverage",{rows:null,columns:null}),[n,s]=(0,we.useState)(0),a=x("coverage",o,n);function l(p){O(e,"set_fewest",{min_size:Number(p)}).then(()=>s(n+1),i=>t({msg:C(i),variant:"error"}))}return React.createElement(k,{from:a},p=>{if(!p)return React.createElement(P,{title:"Who is missing from the data?",actions:[{operator:"tag",label:"Tag people"}]},React.createElement("p",null,"Nothing to count yet. Tag the people, or open a dataset whose boxes or images have attributes."));let i=L(p.dimensions),m={rows:p.rows.name,columns:p.columns.name};return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row po-wrap po-form"},React.createElement(T,{label:"Rows",value:m.rows,options:i,onChange:c=>r({...m,rows:c})}),React.createElement(T,{label:"Columns",value:m.columns,options:i,onChange:c=>r({...m,columns:c})}),React.createElement(D,{label:`Fewest ${p.noun}`,value:String(p.min_size),onChange:l,isNumber:!0})),React.createElement(nr,{counted:p}),React.createElement("section",{className:"po-card","aria-label":"Required"},React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},"Required combinations"),React.createElement(w,{operator:"coverage",label:"State them",params:{min_size:p.min_size},color:"secondary"})),React.createElement(h,{of:p.required.length?p.required:["None are stated."]})),React.createElement(M,{title:p.headline},React.createElement(h,{of:[...p.gaps,p.about]})))})}function nr({counted:e}){let t=(0,we.useContext)(_),{rows:o,columns:r,counts:n,min_size:s}=e,a=({name:l,values:p})=>({name:l,values:p.map(String)});return React.createElement("section",{className:"po-card","aria-label":"Counts"},React.createElement(oe,{rows:a(o),columns:a(r),cell:(l,p)=>{let i=n[l]?.[p]??null;if(i===null)return null;let m=Math.max(s-i,0),c=[[o.name,o.values[l]],[r.name,r.values[p]]],d=JSON.stringify(c);return{text:f(i),note:m?`${f(m)} short`:void 0,heat:m&&.25+.5*m/s,isPressed:t.shown===d,onClick:i?()=>t.show(d,"show_combination",{values:c}):void 0}}}),React.createElement("p",{className:"po-quiet"},"How many have each pair of values. Orange is too few to judge a detector by."))}var Jt=u(y(),1);var Le="(nothing)";function Wt({report:e}){let t={first:e.columns[0]??Le,second:Le,where:"",phrase:"",iou:"",confidence:""},[o,r]=g(`exploring ${e.key}`,t),n=i=>({value:o[i],onChange:m=>r({...o,[i]:m})}),s=i=>({...n(i),value:e.columns.includes(o[i])?o[i]:Le,options:L([...e.columns,Le])}),a=[o.first,o.second].filter(i=>e.columns.includes(i)),l={key:e.key,where:o.where,iou:o.iou?Number(o.iou):null,confidence:o.confidence?Number(o.confidence):null,...o.phrase?{phrase:o.phrase}:{by:a}},p=x("rates",l);return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row po-wrap po-form"},!o.phrase&&React.createElement(T,{label:"Along",...s("first")}),!o.phrase&&React.createElement(T,{label:"And along",...s("second")}),React.createElement(D,{label:"Or by a phrase",placeholder:"pushing a bicycle",...n("phrase")})),React.createElement("div",{className:"po-row po-wrap po-form"},React.createElement(D,{label:"Only where",placeholder:"age = child and height < 50",...n("where")}),e.is_of_misses&&React.createElement(D,{label:"Threshold",placeholder:String(e.confidence),isNumber:!0,...n("confidence")}),e.is_of_misses&&React.createElement(D,{label:"IoU",placeholder:String(e.iou),isNumber:!0,...n("iou")})),o.phrase&&!p.answer&&!p.problem&&React.createElement("p",{className:"po-quiet"},"Scoring each crop against the phrase\u2026"),React.createElement(k,{from:p},i=>React.createElement(React.Fragment,null,React.createElement(sr,{rates:i,asked:l}),o.phrase&&React.createElement("div",{className:"po-row"},React.createElement(w,{operator:"make_dimension",label:"Make it a dimension",params:{phrase:o.phrase}})),React.createElement(h,{of:[i.caveat]}))))}function sr({rates:e,asked:t}){let o=(0,Jt.useContext)(_);function r({labels:c,size:d}){let v=JSON.stringify([t,c]),I=()=>o.show(v,"show_rate",{...t,labels:c});return d?{isPressed:o.shown===v,onClick:I}:{}}let{overall:n,cells:s,by:a}=e,{isPressed:l,onClick:p}=r(n),[i,m]=[0,1].map(c=>({name:a[c]??"",values:[...new Set(s.map(d=>d.labels[c]??""))]}));return React.createElement("section",{className:"po-card","aria-label":"Rates"},React.createElement("button",{type:"button",className:"po-press po-title",disabled:!p,"aria-pressed":l,onClick:p},S(e.headline)),a.length===1&&React.createElement("div",{className:"po-with-crops"},s.map(c=>React.createElement(z,{key:c.labels[0],label:c.labels[0]??"",share:c.size?c.misses/c.size:0,interval:c.size?c.interval:null,mark:n.size?n.misses/n.size:null,figure:c.size?`${R(c.misses/c.size)} of ${f(c.size)}`:"nobody",...r(c)},React.createElement(B,{crops:c.crops.slice(0,4),isLow:!0}))),React.createElement("span",{className:"po-legend"},React.createElement("span",{className:"po-key po-key-interval"},"95% interval"),React.createElement("span",{className:"po-key po-key-mark"},"all of them together"))),a.length===2&&i&&m&&React.createElement(oe,{rows:i,columns:m,cell:(c,d)=>{let v=s[c*m.values.length+d];if(!v?.size)return null;let I=v.misses/v.size;return{text:R(I),note:`of ${f(v.size)}`,heat:I,...r(v)}}}))}var Zt=u(A(),1),Ie=u(y(),1);var lt=u(A(),1),Ut=u(y(),1);var ar=["all","missed","found"];function Qt({report:e,slice:t,slid:o}){let r=(0,Ut.useContext)(_),n=m=>`${e.key} ${t.rank} ${m}`,s=ar.find(m=>r.shown===n(m)),a=(m,c)=>r.show(n(c),m,{key:e.key,rank:t.rank,outcome:c}),l=o?.misses??t.misses,p=o?.size??t.size,{cause:i}=t;return React.createElement("article",{className:"po-card po-slice","data-open":!!s,"aria-label":t.description},React.createElement("button",{type:"button",className:"po-press po-stack","aria-expanded":!!s,onClick:()=>a("show_slice",s??"all")},React.createElement("span",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},S(t.description)),React.createElement(j,{is:t.state})),React.createElement(B,{crops:t.crops}),React.createElement("span",{className:"po-rate"},React.createElement("strong",null,R(l/p)),React.createElement(tt,{share:l/p,interval:o?null:t.interval,mark:o?null:t.expected_rate}),React.createElement("span",{className:"po-row po-wrap po-quiet"},React.createElement("span",{className:"po-grow"},f(l)," of ",f(p)," ",e.words.bad,!o&&`, likely ${Ae(t.interval)}; ${R(t.expected_rate)} expected`),i&&!o&&React.createElement(ot,{cause:i}))),t.doubts.map(m=>React.createElement("span",{key:m,className:"po-doubt"},m))),s&&React.createElement("div",{className:"po-stack po-opened"},!o&&React.createElement(U,{label:"Show in the grid",value:s,onChange:m=>a("show_slice",m),options:[["all",`All ${f(t.size)}`],["missed",`${S(e.words.bad)} ${f(t.misses)}`],["found",`${S(e.words.good)} ${f(t.size-t.misses)}`]]}),React.createElement(h,{of:t.sentences}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(ir,{report:e,slice:t}),React.createElement(lt.Button,{size:"small",variant:"outlined",color:"secondary",onClick:()=>a("save_slice",s)},"Save as a view"))))}function ir({report:e,slice:t}){let[,o]=g("page","findings"),[,r]=g(`review of ${e.key}`,0);function n(){r(t.rank),o("review")}return React.createElement(React.Fragment,null,t.is_reviewable&&React.createElement(lt.Button,{size:"small",variant:"contained",onClick:n},"Confirm by review"),t.discovered&&React.createElement(w,{operator:"make_dimension",label:"Make it a dimension",params:t.discovered,variant:"contained"}),React.createElement(pt,{report:e,slice:t}))}function pt({report:e,slice:t}){let o=t.discovered?.phrase??String(t.rank);return React.createElement(w,{operator:"mine",label:"Mine examples",params:{which:o,key:e.key},color:"secondary"})}var Yt=u(A(),1),qe=u(y(),1);var ct=8;function lr(e,t){let o=e.slice(1).map((s,a)=>s-(e[a]??s)),r=o.toSorted((s,a)=>s-a)[Math.floor((o.length-1)/2)]||1,n=[];for(let[s,a]of e.entries()){let l=!!t[s],p=n.at(-1);p&&p.isFound===l&&a<=p.end?p.end=a+r:n.push({start:a,end:a+r,isFound:l})}return n}function Xt({report:e,timelines:t,threshold:o}){let[r,n]=(0,qe.useState)(!1);return React.createElement("section",{className:"po-card","aria-label":"Tracks"},React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},"The tracks that are missed longest"),React.createElement("span",{className:"po-key"},"missed"),React.createElement("span",{className:"po-key po-key-false"},"found")),React.createElement("p",{className:"po-quiet"},e.tracks),React.createElement("div",null,t.slice(0,r?void 0:ct).map(s=>React.createElement(pr,{key:s.row,reportKey:e.key,timeline:s,threshold:o}))),t.length>ct&&!r&&React.createElement(Yt.Button,{size:"small",color:"secondary",onClick:()=>n(!0)},"Show ",t.length-ct," more"))}function pr({reportKey:e,timeline:t,threshold:o}){let r=(0,qe.useContext)(_),n=`${e} track ${t.row}`,s=t.scores.map(i=>i!==null&&i>=o),a=lr(t.frames,s),l=a[0]?.start??0,p=(a.at(-1)?.end??1)-l;return React.createElement("button",{type:"button",className:"po-press po-timeline","aria-pressed":r.shown===n,onClick:()=>r.show(n,"show_track",{key:e,row:t.row})},React.createElement(B,{crops:[t.crop],isLow:!0}),React.createElement("span",{className:"po-row po-wrap"},React.createElement("span",{className:"po-grow"},t.name)," ",React.createElement("span",{className:"po-quiet"},"missed in ",f(s.filter(i=>!i).length)," of ",f(s.length)," frames")),React.createElement("svg",{width:"100%",height:"12","aria-hidden":!0},a.map(({start:i,end:m,isFound:c})=>React.createElement("rect",{key:i,"data-found":c,x:E((i-l)/p),width:E((m-i)/p)}))))}function eo({report:e}){let t=x("sweep",{key:e.key}),o=t.answer?.curves??null,[r,n]=(0,Ie.useState)(e.confidence),s=o&&r!==e.confidence?o.thresholds.indexOf(r):-1,a=s<0?e.confidence:r;return React.createElement(React.Fragment,null,React.createElement("section",{className:"po-card po-headline","aria-label":"Everyone"},React.createElement(cr,{report:e,curves:o,step:s}),e.is_of_misses&&t.answer?.curves!==null&&!t.problem&&React.createElement(mr,{report:e,curves:o,value:a,onChange:n}),s<0&&e.causes.length>0&&React.createElement(Lt,{causes:e.causes}),s>=0&&React.createElement("div",{className:"po-row po-causes"},React.createElement("span",{className:"po-quiet po-grow"},"The slices were found and tested at ",W(e.confidence),"."),React.createElement(w,{operator:"find_weaknesses",label:`Search at ${W(a)}`,params:{...e.again,fppi:void 0,confidence:a}}))),React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},e.verdict),e.slices.length>0&&s<0&&React.createElement("span",{className:"po-legend"},React.createElement("span",{className:"po-key po-key-interval"},"95% interval"),React.createElement("span",{className:"po-key po-key-mark"},"expected"))),e.slices.map((l,p)=>React.createElement(Qt,{key:l.rank,report:e,slice:l,slid:s<0?null:{size:o?.slices[p]?.size,misses:o?.slices[p]?.misses[s]}})),e.tracks&&React.createElement(Xt,{report:e,timelines:t.answer?.timelines??[],threshold:a}),React.createElement(dr,{report:e}),React.createElement(M,{title:"Method and caveats"},React.createElement(h,{of:e.method})))}function cr({report:e,curves:t,step:o}){let r=(0,Ie.useContext)(_),n=t?.misses[o]??e.misses,s=t?.false_positives[o],a=t&&s!==void 0?s/t.images:e.false_positives_an_image,l=`${e.key} everyone`;return React.createElement("button",{type:"button",className:"po-figure po-press",disabled:o>=0,"aria-pressed":r.shown===l,onClick:()=>r.show(l,"show_slice",{key:e.key,rank:0,outcome:"missed"})},React.createElement("strong",null,R(n/e.size)),React.createElement("span",null,React.createElement("b",null,"of ",e.counted," ",e.words.bad),React.createElement("span",{className:"po-quiet"},f(n)," of ",f(e.size),o<0&&`, likely ${Ae(e.interval)}`),a!==null&&React.createElement("span",{className:"po-quiet"},a.toFixed(2)," false positives an image")))}function mr({report:e,curves:t,value:o,onChange:r}){let n=t?.thresholds??[o],s=Math.max(n.length-1,1),a=Math.max(t?.false_positives[0]??0,1),l=(p=[])=>p.map((i,m)=>`${m/s},${1-i}`).join(" ");return React.createElement("div",{className:"po-threshold"},React.createElement("div",{className:"po-row"},React.createElement("span",{className:"po-grow"},"Threshold ",React.createElement("b",null,W(o))),React.createElement("span",{className:"po-key"},"misses"),React.createElement("span",{className:"po-key po-key-false"},"false positives")),React.createElement("svg",{viewBox:"0 0 1 1",preserveAspectRatio:"none","aria-hidden":!0},React.createElement("polyline",{className:"po-false",points:l(t?.false_positives.map(p=>p/a))}),React.createElement("polyline",{points:l(t?.misses.map(p=>p/e.size))})),React.createElement(Zt.Slider,{size:"small","aria-label":"Threshold",getAriaValueText:()=>W(o),disabled:!t,track:!1,max:s,marks:[{value:n.indexOf(e.confidence)}],value:n.indexOf(o),onChange:(p,i)=>r(n[i]??o)}))}function dr({report:e}){return e.breakdown.length?React.createElement(M,{title:"Plain rates, not tested against chance"},e.breakdown.map(([t,o])=>React.createElement("div",{key:t},React.createElement("h4",null,"By ",t),o.map(({label:r,size:n,misses:s})=>React.createElement(z,{key:r,label:r,share:s/n,figure:`${R(s/n)} of ${f(n)}`}))))):null}var to=u(A(),1),Fe=u(y(),1);function oo({report:e}){let[t,o]=(0,Fe.useState)(null);if(!e.slices.length)return React.createElement(P,{title:"Nothing to fix",actions:[{operator:"mine",label:"Mine by a phrase",params:{key:e.key}}]},React.createElement("p",null,"This report has no weak slice. You can still pick training images for a phrase or a slice that you type."));let r=t?.answer,n=["before",r?.pred_field??"after"];return React.createElement(React.Fragment,null,e.is_of_misses&&React.createElement(ur,{report:e,verified:t,onVerified:o}),e.slices.map(s=>{let a=r?.slices.find(({terms:l})=>JSON.stringify(l)===JSON.stringify(s.terms));return React.createElement("article",{key:s.rank,className:"po-card","aria-label":s.description},React.createElement("div",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},S(s.description)),React.createElement(j,{is:a?.state??(s.verified||s.state)})),React.createElement("div",{className:"po-row"},React.createElement("div",{className:"po-grow"},React.createElement(B,{crops:s.crops,isLow:!0})),React.createElement(pt,{report:e,slice:s})),a?React.createElement(De,{change:a,names:n}):React.createElement(h,{of:[`${R(s.misses/s.size)} of ${f(s.size)} ${e.words.bad}.`]}))}),r&&React.createElement("h3",null,r.elsewhere.length?"Elsewhere":"No other slice was found to be worse."),r?.elsewhere.map(s=>React.createElement("article",{key:s.description,className:"po-card","aria-label":s.description},React.createElement("div",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},S(s.description)),React.createElement(j,{is:s.state})),React.createElement(De,{change:s,names:n}))))}function ur({report:e,verified:t,onVerified:o}){let r=(0,Fe.useContext)(N),n=x("fields_to_verify",{key:e.key}).answer??[],[s,a]=g("retrained field",""),l=n.includes(s)?s:n[0];function p(){o({}),O(r,"verify",{key:e.key,pred_field:l}).then(m=>o({answer:m}),m=>o({problem:C(m)}))}let i=t!==null&&!t.answer&&!t.problem;return React.createElement("section",{className:"po-card","aria-label":"Verify"},React.createElement(h,{of:["Mine training images for a slice, retrain your detector, and import its predictions. Then verify."]}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(T,{label:"New predictions",value:l??"",options:L(n),onChange:a}),React.createElement(to.Button,{size:"small",variant:"contained",disabled:!l||i,onClick:p},"Verify"),React.createElement(w,{operator:"import_predictions",label:"Import",params:{field:"retrained"},color:"secondary"})),t&&React.createElement(k,{from:t},({headline:m,notes:c})=>React.createElement(React.Fragment,null,React.createElement("p",null,m),React.createElement(h,{of:c}))))}var ro=u(y(),1);function no(){return React.createElement(k,{from:x("label_counts")},e=>e.length?React.createElement("div",{className:"po-columns"},e.map(t=>React.createElement(fr,{key:t.name,category:t}))):React.createElement(P,{title:"How are the labels spread?",actions:[{operator:"import_dataset",label:"Import a dataset"}]},React.createElement("p",null,"No attribute labels here. Import an attribute dataset, such as PEARL, Market-1501 or a CSV of your own.")))}function fr({category:e}){let t=(0,ro.useContext)(_),o=e.bars.reduce((r,n)=>r+n.count,0);return React.createElement("section",{className:"po-card","aria-label":e.name},React.createElement("h3",null,e.name),React.createElement("div",null,e.bars.map(r=>{let n={category:e.name,value:r.value},s=JSON.stringify(n);return React.createElement(z,{key:r.value,label:r.value,share:r.count/o,tone:r.is_absent?"absent":"good",figure:`${f(r.count)} \xB7 ${R(r.count/o)}`,isPressed:t.shown===s,onClick:()=>t.show(s,"show_label",n)})})))}var ye=u(y(),1);var ce=u(y(),1);var H={left:52,right:12,top:10,bottom:38},so=["#ff6d04","#499cef","#3fb950","#d95fd0","#d4a017","#39c5cf","#f85149","#a371f7","#a9825d"];function V(e){return so[e%so.length]??"gray"}function me(e){let t=Math.min(...e),o=Math.max(...e),r=.05*(o-t)||.05*Math.abs(o)||1;return[t-r,o+r]}function ao({range:[e,t],isWhole:o}){let r=10**Math.floor(Math.log10((t-e)/5)),n=[1,2,5,10].map(l=>l*r).find(l=>(t-e)/l<=6)??r,s=o?Math.max(n,1):n,a=Math.ceil(e/s);return Array.from({length:Math.floor(t/s+1e-9)-a+1},(l,p)=>(a+p)*s)}function de({x:e,y:t,height:o,children:r}){let n=(0,ce.useRef)(null),[s,a]=(0,ce.useState)(400);(0,ce.useLayoutEffect)(()=>{let d=new ResizeObserver(([v])=>v&&a(v.contentRect.width));return n.current&&d.observe(n.current),()=>d.disconnect()},[]);let l=s-H.right,p=o-H.bottom,i=(d,[v,I])=>(d-v)/(I-v),m=d=>H.left+i(d,e.range)*(l-H.left),c=d=>p-i(d,t.range)*(p-H.top);return React.createElement("div",{ref:n,className:"po-plot"},React.createElement("svg",{width:s,height:o,role:"img","aria-label":`${t.title} against ${e.title}`},ao(e).map(d=>React.createElement("g",{key:d},React.createElement("line",{x1:m(d),x2:m(d),y1:H.top,y2:p}),React.createElement("text",{x:m(d),y:p+15,textAnchor:"middle"},W(d)))),ao(t).map(d=>React.createElement("g",{key:d},React.createElement("line",{x1:H.left,x2:l,y1:c(d),y2:c(d)}),React.createElement("text",{x:H.left-6,y:c(d)+4,textAnchor:"end"},W(d)))),React.createElement("text",{x:(H.left+l)/2,y:o-4,textAnchor:"middle"},e.title),React.createElement("text",{transform:`translate(11 ${(H.top+p)/2}) rotate(-90)`,textAnchor:"middle"},t.title),r((d,v)=>[m(d),c(v)])))}function xe({through:e,color:t,isDotted:o}){return React.createElement("polyline",{points:e.join(" "),stroke:t,strokeDasharray:o?"1 5":void 0})}function je({entries:e}){return React.createElement("div",{className:"po-legend"},e.map(([t,o])=>React.createElement("span",{key:t,className:"po-key",style:{"--color":o}},t)))}var He=u(y(),1);var io="#999999",gr={ArrowLeft:-1,ArrowRight:1,PageDown:-25,PageUp:25};function lo({points:e,axes:t,chosen:o,onChoose:r}){let n=(0,He.useMemo)(()=>e.toSorted((c,d)=>c.x-d.x),[e]),[s,a]=(0,He.useState)(0);function l(c){let d=gr[c.key],v=n[s];if(d)a(Math.min(Math.max(s+d,0),n.length-1));else if(c.key==="Enter"&&v)r(v.id);else return;c.preventDefault()}let p={title:`cosine to \u201C${t[0]}\u201D`,range:me(e.map(c=>c.x))},i={title:`cosine to \u201C${t[1]}\u201D`,range:me(e.map(c=>c.y))},m=c=>c!==null&&t.includes(c)?V(t.indexOf(c)):io;return React.createElement(React.Fragment,null,React.createElement(je,{entries:[...t.map(c=>[c,m(c)]),["any other",io]]}),React.createElement("div",{className:"po-scatter",role:"slider","aria-label":"Crops from left to right. Enter shows one.","aria-valuemin":1,"aria-valuemax":n.length,"aria-valuenow":s+1,tabIndex:0,onKeyDown:l},React.createElement(de,{x:p,y:i,height:340},c=>n.map((d,v)=>{let[I,Ce]=c(d.x,d.y);return React.createElement("circle",{key:d.id,cx:I,cy:Ce,r:d.id===o?7:4,fill:m(d.value),"data-cursor":v===s,"data-chosen":d.id===o,onClick:()=>r(d.id)})}))))}var po=u(A(),1),co=u(y(),1);function mo({crop:e,dimension:t}){let[o,r]=g("other models",""),[n,s]=g("captions",""),[a,l]=(0,co.useState)(null);function p(){l({}),Pe("score_crop",{crop:e,dimension:t,models:o,captions:n}).then(i=>l({answer:i}),i=>l({problem:C(i)}))}return React.createElement(React.Fragment,null,React.createElement(h,{of:["Select one crop in the grid, or choose a point under Cosines."]}),React.createElement("div",{className:"po-row po-wrap po-form"},React.createElement(D,{label:"Other models",placeholder:"with commas between",value:o,onChange:r}),React.createElement(D,{label:"Captions",placeholder:"with semicolons between",value:n,onChange:s}),React.createElement(po.Button,{size:"small",variant:"contained",onClick:p},"Score the crop")),a&&React.createElement(k,{from:a},i=>i.map(({model:m,scores:c})=>React.createElement("div",{key:m},React.createElement("h4",null,m),c.map(([d,v])=>React.createElement(z,{key:d,label:d,share:v,tone:"good",figure:R(v)}))))))}var hr=[["confusion","Confusion"],["cosines","Cosines"],["curves","Precision"],["correlation","Correlation"],["crop","One crop"]];function uo(){let[e,t]=g("dimension",null),o=x("quality",{dimension:e});return React.createElement(k,{from:o},({is_tagged:r,diagnosis:n})=>n?React.createElement(br,{diagnosis:n,choose:t}):React.createElement(P,{title:"How far can the tags be trusted?",actions:[r?{operator:"evaluate_tags",label:"Evaluate tags"}:{operator:"tag",label:"Tag people"}]},React.createElement("p",null,"No evaluation yet. With labels it measures each tag's accuracy. Without them it still shows how the crops spread, and which tags move together.")))}function br({diagnosis:e,choose:t}){let o=(0,ye.useContext)(_),[r,n]=g("quality chart",e.confusion?"confusion":"cosines"),[s,a]=(0,ye.useState)(null),l=e.accuracies.map(([i])=>i);function p(i){a(i),o.show(`crop ${i}`,"show_crop",{crop:i})}return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(T,{label:"Dimension",value:e.dimension,options:L(l),onChange:t}),React.createElement(w,{operator:"evaluate_tags",label:"Evaluate",color:"secondary"})),React.createElement(Q,{text:e.staleness,operator:"evaluate_tags"}),React.createElement("section",{className:"po-card","aria-label":"Chart"},React.createElement("p",null,e.summary),React.createElement(U,{label:"Chart",value:r,options:hr,onChange:n}),r==="confusion"&&React.createElement(wr,{diagnosis:e}),r==="cosines"&&React.createElement(React.Fragment,null,React.createElement(lo,{key:e.dimension,points:e.points,axes:e.axes,chosen:s,onChoose:p}),React.createElement(h,{of:["How like each crop is to two values' prompts. Choose a point to see its crop."]})),r==="curves"&&React.createElement(xr,{diagnosis:e}),r==="correlation"&&React.createElement(yr,{names:l,correlations:e.correlations}),r==="crop"&&React.createElement(mo,{key:e.dimension,crop:s,dimension:e.dimension})),React.createElement(vr,{diagnosis:e,choose:t}),React.createElement(M,{title:"Origin"},React.createElement(h,{of:[e.about]})))}function vr({diagnosis:e,choose:t}){let o=e.accuracies.map(([r,n])=>{if(!n||n[0]===null)return null;let[s,a,l]=n;return React.createElement(z,{key:r,label:r,share:s,interval:[a,l],tone:"good",figure:s.toFixed(2),isPressed:r===e.dimension,onClick:()=>t(r)})});return o.some(Boolean)?React.createElement("section",{className:"po-card","aria-label":"Balanced accuracy"},React.createElement("h3",null,"Balanced accuracy of each dimension"),React.createElement("div",null,o)):null}function wr({diagnosis:{confusion:e,dimension:t}}){let o=(0,ye.useContext)(_);return e?React.createElement(oe,{rows:{name:"labelled",values:e.labels},columns:{name:"tagged",values:e.tags},cell:(r,n)=>{let s=e.counts[r]??[],a=s[n];if(!a)return null;let l=`${t} ${r} ${n}`;return{text:f(a),heat:a/s.reduce((p,i)=>p+i),tone:r===n?"good":void 0,isPressed:o.shown===l,onClick:()=>o.show(l,"show_confused",{dimension:t,row:r,column:n})}}}):React.createElement(h,{of:["This needs labels for this dimension."]})}function xr({diagnosis:{curves:e,recalls:t}}){return e.length?React.createElement(React.Fragment,null,React.createElement(je,{entries:e.map(([o,r],n)=>[`${o} (${r.zero_shot_ap.toFixed(2)}, ${r.probe_ap.toFixed(2)})`,V(n)])}),React.createElement(de,{x:{title:"recall",range:[0,1]},y:{title:"precision",range:[0,1]},height:320},o=>e.map(([r,n],s)=>{let a=l=>l.map((p,i)=>o(t[i]??1,p));return React.createElement("g",{key:r},React.createElement(xe,{through:a(n.zero_shot),color:V(s)}),React.createElement(xe,{through:a(n.probe),color:V(s),isDotted:!0}))})),React.createElement(h,{of:["Solid: by the prompts. Dotted: what training could reach. In brackets, the average precision of each."]})):React.createElement(h,{of:["This needs more labels for this dimension."]})}function yr({names:e,correlations:t}){let o={name:"",values:e};return React.createElement(React.Fragment,null,React.createElement(oe,{rows:o,columns:o,cell:(r,n)=>{let s=t[r]?.[n]??null;return r===n||s===null?null:{text:s.toFixed(2),heat:s}}}),React.createElement(h,{of:["How much two tags move together (Cram\xE9r's V). A high value can mean that the model mixes them up."]}))}function fo({reports:e,report:t}){let[,o]=g("report",null),r=x("staleness",{key:t.key});return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(T,{label:"Report",value:t.key,options:$e(e),onChange:o}),React.createElement(w,{operator:"find_weaknesses",label:"New",color:"secondary"})),React.createElement(Q,{text:r.answer,operator:"find_weaknesses",params:t.again}))}var go=u(A(),1),fe=u(y(),1);var G=u(A(),1),q=u(y(),1);var kr=16,Nr="123456789abcdefghijklmnopqrstuvwxyz",mt=new Map([["can't tell","0"],["not applicable","-"],["none of these","="]]);function ue({dealer:e}){let t=(0,q.useContext)(N),o=et(t,e),{cards:r,standing:n,problem:s,outbox:a}=(0,q.useSyncExternalStore)(o.subscribe,()=>o.state);(0,q.useEffect)(()=>o.open(),[o]),(0,q.useEffect)(()=>{for(let c of r.slice(0,kr).flatMap(d=>d.crops))at(t,c,st)},[t,r]);let p=s&&React.createElement(G.Alert,{severity:"error",action:React.createElement(G.Button,{size:"small",color:"inherit",onClick:()=>o.send()},"Try again")},s," ",a.length>0&&"Your answers are kept in this browser until they can be saved.");if(!n)return p||React.createElement(G.Skeleton,{variant:"rounded",height:380,animation:!1,"aria-busy":!0});let i=a.reduce((c,d)=>c+(d.is_undo?-1:1),n.done),m=Math.max(n.goal,i);return React.createElement(React.Fragment,null,p,n.warnings.map(c=>React.createElement(G.Alert,{key:c,severity:"warning"},c)),React.createElement(Sr,{deck:o}),React.createElement("section",{className:"po-card","aria-label":"Progress"},React.createElement("div",{className:"po-row"},React.createElement("b",{className:"po-grow"},f(i)," answered",m>i&&React.createElement("span",{className:"po-quiet"}," of ",f(m))),React.createElement("output",{className:"po-quiet"},a.length?"Saving\u2026":"All saved"),n.verdict&&React.createElement(j,{is:n.verdict})),React.createElement(G.LinearProgress,{variant:"determinate",value:m?100*i/m:0,"aria-label":"Answered"}),React.createElement(h,{of:[n.status]})))}function Cr(e){let t=e.choices.filter(o=>!mt.has(o));return new Map(e.choices.map(o=>[o,mt.get(o)??Nr[t.indexOf(o)]]))}function Sr({deck:e}){let{cards:t,history:o,outbox:r}=e.state,n=t[0],{question:s,drafted:a}=e,l=Me(n?.crops??[],st),p=l.every(b=>b!==void 0),[i,m]=(0,q.useState)({values:[]}),c=i.of===s?i.values:[],d=(0,q.useRef)(null);(0,q.useEffect)(()=>d.current?.focus({preventScroll:!0}),[]);function v(b){!n||!s||!p||(e.answer(n,s,b),m({values:[]}))}function I(b){s?.is_multiple?mt.has(b)?v([b]):c.includes(b)?m({of:s,values:c.filter($=>$!==b)}):m({of:s,values:[...c,b]}):v(b)}let Ce=s?Cr(s):new Map;function Mo(b){let $=b.key.toLowerCase(),ut=b.ctrlKey||b.metaKey||b.altKey,ft=[...Ce].find(([,Bo])=>Bo===$)?.[0],Se;if($==="backspace"||$==="z"&&ut)Se=()=>e.undo();else if(ft!==void 0&&!ut)Se=()=>I(ft);else if($==="enter"&&c.length&&b.target===d.current)Se=()=>v(c);else return;b.preventDefault(),b.stopPropagation(),b.repeat||Se()}let Je=b=>$=>{$.detail<2&&b(),d.current?.focus({preventScroll:!0})},We=o.at(-1);return React.createElement("div",{ref:d,className:"po-card po-table",role:"application","aria-label":"Answer by key","aria-busy":!p,"data-card":n?.id,tabIndex:0,onKeyDown:Mo},n&&s?React.createElement(React.Fragment,null,React.createElement("div",{className:"po-stage"},n.crops.map((b,$)=>React.createElement(it,{key:`${b.path} ${b.box}`,crop:b,picture:l[$]}))),React.createElement("div",{className:"po-answers"},React.createElement("h2",{"aria-live":"polite"},S(s.prompt)),React.createElement(h,{of:[n.note,...l].filter(b=>typeof b=="string")}),n.questions.length>1&&React.createElement("p",{className:"po-quiet"},"Question ",Object.keys(a).length+1," of ",n.questions.length),React.createElement("div",{className:"po-choices"},[...Ce].map(([b,$])=>React.createElement("button",{key:b,type:"button",className:"po-choice","aria-pressed":s.is_multiple?c.includes(b):void 0,onClick:Je(()=>I(b))},$&&React.createElement("kbd",null,$)," ",b)),s.is_multiple&&React.createElement("button",{type:"button",className:"po-choice",disabled:!c.length,onClick:Je(()=>v(c))},React.createElement("kbd",null,"\u21B5")," that is all")))):React.createElement("h2",{className:"po-finished"},r.length?"Waiting for the next ones\u2026":"Nobody is left to look at."),React.createElement("div",{className:"po-row po-undo"},React.createElement("button",{type:"button",className:"po-choice",disabled:!We&&!Object.keys(a).length,onClick:Je(()=>e.undo())},React.createElement("kbd",null,"\u232B")," Undo"),React.createElement("span",{className:"po-quiet po-grow"},We&&`Last answer: ${Object.values(We.values).flat().join(", ")}`),React.createElement("span",{className:"po-unfocused"},"Click here, or tab here, to answer by key.")))}function ho({report:e}){let[t,o]=g(`review of ${e.key}`,0),r=e.slices.filter(a=>a.is_reviewable),n=r.find(a=>a.rank===t)??r[0];if(!n)return React.createElement(P,{title:"Nothing to review",actions:[{operator:"audit",label:"Tag and search again"}]},React.createElement("p",null,"A review corrects a weak slice's rate for the errors of its tags. No slice of this report rests on a tag."));let s=r.map(a=>[a.rank,S(a.description)]);return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(T,{label:"Slice",value:n.rank,options:s,onChange:o})),React.createElement(_r,{key:n.rank,reportKey:e.key,rank:n.rank}))}function _r({reportKey:e,rank:t}){let o=(0,fe.useContext)(N),[r,n]=(0,fe.useState)({});return(0,fe.useEffect)(()=>{O(o,"open_review",{key:e,rank:t}).then(s=>n({answer:s}),s=>n({problem:C(s)}))},[o,e,t]),r.problem?React.createElement(go.Alert,{severity:"info"},"The review cannot start. ",r.problem):React.createElement(k,{from:r},s=>React.createElement(ue,{dealer:{event:"review_cards",args:{key:e,review:s}}}))}function bo({start:e,purpose:t}){return React.createElement(P,{title:t,actions:e.actions},React.createElement("ol",{className:"po-steps"},e.has.map(([o,r])=>React.createElement("li",{key:o,"data-done":r!==null},React.createElement("b",null,o),React.createElement("span",{className:"po-quiet"},r??"none yet")))),React.createElement("p",null,"No report yet. ",e.text))}var re=u(A(),1),vo=u(y(),1);function wo(){let[e,t]=g("suspects in review",null);return React.createElement(k,{from:x("suspects")},o=>{if(!o)return React.createElement(P,{title:"Is it the detector, or the labels?",actions:[{operator:"suspect_labels",label:"Find suspect labels"}]},React.createElement("p",null,"Some misses are boxes that are empty, doubled or badly drawn. Find those before you retrain."));let r=o.kinds.find(n=>n.kind===e);return r?React.createElement(Tr,{listed:o,kind:r,onBack:()=>t(null)}):React.createElement(Rr,{listed:o,onReview:t})})}function xo(){return React.createElement("span",{className:"po-legend"},React.createElement("span",{className:"po-key"},"the suspect"),React.createElement("span",{className:"po-key po-key-false"},"the detector's box, or a twin label"))}function Rr({listed:e,onReview:t}){let o=(0,vo.useContext)(_);return React.createElement(React.Fragment,null,React.createElement(Q,{text:e.staleness,operator:"suspect_labels",params:e.again}),React.createElement("section",{className:"po-card po-headline","aria-label":"Everyone"},React.createElement("div",{className:"po-figure"},React.createElement("strong",null,f(e.kinds.reduce((r,n)=>r+n.likely,0))),React.createElement("span",null,React.createElement("b",null,"likely label errors"),React.createElement("span",{className:"po-quiet"},"among ",f(e.labels)," labels"))),React.createElement(w,{operator:"suspect_labels",label:"New",color:"secondary"})),e.kinds.length>0&&React.createElement(xo,null),e.kinds.map(({kind:r,title:n,likely:s,size:a,errors:l,answered:p,crops:i})=>{let m=`${e.key} ${r}`;return React.createElement("article",{key:r,className:"po-card po-slice","data-open":o.shown===m,"aria-label":n},React.createElement("button",{type:"button",className:"po-press po-stack","aria-pressed":o.shown===m,onClick:()=>o.show(m,"show_suspects",{key:e.key,kind:r})},React.createElement("span",{className:"po-title"},S(n)),React.createElement(B,{crops:i})),React.createElement("div",{className:"po-row po-footer"},React.createElement("span",{className:"po-quiet po-grow"},f(s)," likely, and ",f(a-s)," less so.",p>0&&` Errors among the ${f(p)} reviewed: ${f(l)}.`),React.createElement(re.Button,{size:"small",variant:"outlined",onClick:()=>t(r)},"Review these")))}),React.createElement(M,{title:"Method and caveats"},React.createElement(h,{of:e.method})))}function Tr({listed:e,kind:t,onBack:o}){let[r,n]=g("suspects by track",!1),s={key:e.key,kind:t.kind,whole_track:e.has_tracks&&r};return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement("h3",{className:"po-grow"},S(t.title)),React.createElement(re.Button,{size:"small",variant:"outlined",color:"secondary",onClick:o},"All suspects")),React.createElement(xo,null),e.has_tracks&&React.createElement(re.FormControlLabel,{label:"An answer holds for the whole track",control:React.createElement(re.Checkbox,{size:"small",checked:r,onChange:(a,l)=>n(l)})}),React.createElement(ue,{dealer:{event:"suspect_cards",args:s}}))}var ke=u(A(),1),Ne=u(y(),1);function yo(){let e=x("teachable").answer??[];return React.createElement(React.Fragment,null,React.createElement(Or,null),e.length>0&&React.createElement(Ar,{dimensions:e}))}function Or(){let e=(0,Ne.useContext)(N),[t,o]=g("own name",""),[r,n]=g("own values",""),[s,a]=(0,Ne.useState)(null);function l(){a({}),O(e,"preview",{name:t,values:r}).then(i=>a({answer:i}),i=>a({problem:C(i)}))}let p=s!==null&&!s.answer&&!s.problem;return React.createElement("section",{className:"po-card","aria-label":"Preview"},React.createElement("h3",null,"Try a dimension of your own"),React.createElement(h,{of:["Name it, and see whom the model picks. Nothing is stored."]}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(D,{label:"Name",placeholder:"pushing a bicycle",value:t,onChange:o}),React.createElement(D,{label:"Values",placeholder:"yes, no",value:r,onChange:n}),React.createElement(ke.Button,{size:"small",variant:"contained",disabled:p,onClick:l},"Preview")),s&&React.createElement(k,{from:s},i=>React.createElement(Pr,{tried:i})))}function Pr({tried:e}){return React.createElement(React.Fragment,null,e.values.map(({value:t,count:o,crops:r})=>React.createElement("div",{key:t,className:"po-stack"},React.createElement("h4",null,t," ",React.createElement("span",{className:"po-quiet"},"\xB7 ",f(o)," tagged so. The likeliest:")),React.createElement(B,{crops:r}))),e.warnings.map(t=>React.createElement(ke.Alert,{key:t,severity:"warning"},t)),React.createElement(M,{title:"Prompts"},React.createElement(h,{of:[e.headline,...e.values.map(({value:t,prompts:o})=>`${t}: ${o.join("; ")}`)]})),React.createElement("div",{className:"po-row"},React.createElement(w,{operator:"add_dimension",label:"Tag everyone",params:e.params})))}function Ar({dimensions:e}){let[t,o]=g("dimension to label",""),r=e.includes(t)?t:e[0]??"",[n,s]=(0,Ne.useState)(null);return React.createElement(React.Fragment,null,React.createElement("section",{className:"po-card","aria-label":"Labelling"},React.createElement("h3",null,"Label a few, then train"),React.createElement(h,{of:["Where the tags are often wrong, label the crops that would teach the tagger most."]}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(T,{label:"Dimension",value:r,options:L(e),onChange:o}),n!==r&&React.createElement(ke.Button,{size:"small",variant:"outlined",onClick:()=>s(r)},"Start labelling"),React.createElement(w,{operator:"train",label:"Train a tagger",color:"secondary"}))),n===r&&React.createElement(ue,{dealer:{event:"label_cards",args:{dimension:r}}}))}var Co=u(ne(),1),So=u(A(),1),_o=u(y(),1);var Er=3e3,ko={operator:"train",label:"Train a tagger"};function Ro(){let[e,t]=g("training run",null),o=x("training",{folder:e},Xe(Er));return React.createElement(k,{from:o},r=>r?React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(T,{label:"Run",value:r.folder,options:L(r.folders),onChange:t}),React.createElement(w,{...ko,label:"New",color:"secondary"})),React.createElement(zr,{run:r}),r.result&&React.createElement(Mr,{result:r.result})):React.createElement(P,{title:"Teach the tagger your own labels",actions:[ko]},React.createElement("p",null,"No training yet. A few hundred labelled or reviewed people are enough, and take seconds once they are tagged.")))}function zr({run:e}){let t=(0,_o.useContext)(N),o=(0,Co.useNotification)();function r(){O(t,"cancel_training",{folder:e.folder}).catch(n=>o({msg:C(n),variant:"error"}))}return React.createElement("section",{className:"po-card","aria-label":"Status"},React.createElement("div",{className:"po-row"},React.createElement("p",{className:"po-grow"},e.result?.headline," ",e.text),React.createElement(j,{is:e.status})),e.history.length>0&&React.createElement("div",{className:"po-columns"},React.createElement(No,{history:e.history,of:"loss",title:"loss",color:V(0)}),React.createElement(No,{history:e.history,of:"balanced_accuracy",title:"held-out accuracy",color:V(1)})),React.createElement("div",{className:"po-row"},e.result&&React.createElement(w,{operator:"tag",label:"Tag with this model",params:e.result.tag,variant:"contained"}),e.status==="running"&&React.createElement(So.Button,{size:"small",variant:"outlined",color:"secondary",onClick:r},"Stop after this batch")))}function No({history:e,of:t,title:o,color:r}){let n=e.flatMap(a=>a[t]===null?[]:[[a.epoch,a[t]]]);if(!n.length)return null;let s={title:"epoch",range:me(n.map(([a])=>a)),isWhole:!0};return React.createElement(de,{x:s,y:{title:o,range:me(n.map(([,a])=>a))},height:190},a=>{let l=n.map(([p,i])=>a(p,i));return React.createElement(React.Fragment,null,React.createElement(xe,{through:l,color:r}),l.map(([p,i])=>React.createElement("circle",{key:p,cx:p,cy:i,r:3,fill:r})))})}function Mr({result:e}){let t=r=>r?.toFixed(2)??"\u2013",o=(r,{zero_shot:n,trained:s})=>React.createElement(z,{key:r,label:r,share:s??0,mark:n,tone:"plain",figure:`${t(n)} \u2192 ${t(s)}`});return React.createElement(React.Fragment,null,React.createElement("section",{className:"po-card","aria-label":"Result"},React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},"Balanced accuracy on held-out people"),React.createElement("span",{className:"po-key po-key-mark"},"before training")),React.createElement("div",null,e.dimensions.map(r=>o(r.kept==="trained"?r.dimension:`${r.dimension} (stays zero-shot)`,r)))),React.createElement(M,{title:"Each value's labels, and its recall"},React.createElement("div",null,e.classes.map(r=>o(`${r.dimension}: ${r.value} (${f(r.count)})`,r)))))}var Ke=[{name:"Findings",pages:[["findings","Findings"]]},{name:"Explore",pages:[["explore","Rates"],["coverage","Coverage"]]},{name:"Review",pages:[["review","Review"]]},{name:"Compare",pages:[["compare","Compare"]]},{name:"Fix",pages:[["suspects","Check labels"],["fix","Mine and verify"]]},{name:"Tags",pages:[["labels","Labels"],["teach","Your own"],["quality","Quality"],["training","Training"]]}];function To(e){return Ke.find(t=>t.pages.some(([o])=>o===e))??Ke[0]}function Oo({name:e,home:t}){function o(r,n){return t.report?React.createElement(React.Fragment,null,React.createElement(fo,{reports:t.reports,report:t.report}),React.createElement(r,{key:t.report.key,report:t.report})):t.start&&React.createElement(bo,{start:t.start,purpose:n})}switch(e){case"explore":return o(Wt,"Explore the miss rate along any attribute");case"coverage":return React.createElement(Gt,null);case"review":return o(ho,"Confirm a finding by looking at its people");case"compare":return React.createElement(Kt,null);case"suspects":return React.createElement(wo,null);case"fix":return o(oo,"Find training examples, and verify the fix");case"labels":return React.createElement(no,null);case"teach":return React.createElement(yo,null);case"quality":return React.createElement(uo,null);case"training":return React.createElement(Ro,null);default:return o(eo,"Which people does your detector miss?")}}var Br=2e4;function Eo(){let e=(0,Ao.useRecoilValue)(Ve.datasetName);return e?React.createElement(N.Provider,{value:e},React.createElement($r,{key:e,dataset:e})):null}function $r({dataset:e}){let[t,o]=g("page","findings"),[r,n]=g("last pages",{}),{home:s,jobs:a}=Lr(),{grid:l,isChanging:p,clear:i}=qr();(0,K.useEffect)(()=>Mt(e),[e]);let m=To(t);function c(d){n({...r,[m.name]:t}),o(d)}return React.createElement("div",{className:"po-panel","data-cy":"pearl-ops",onKeyDown:Dr},React.createElement("header",{className:"po-header"},React.createElement(Y.Tabs,{value:m.name,variant:"scrollable",scrollButtons:!1,"aria-label":"pearl-ops"},Ke.map(({name:d,pages:v})=>React.createElement(Y.Tab,{key:d,value:d,label:d,onClick:()=>d===m.name||c(r[d]??v[0][0])}))),l.shown&&React.createElement(Y.Button,{size:"small",color:"secondary",onClick:i},"Show all"),p&&React.createElement(Y.LinearProgress,{className:"po-changing","aria-label":"Filtering the grid"})),React.createElement("div",{className:"po-body",role:"tabpanel","aria-label":m.name},React.createElement(Dt,{jobs:a}),m.pages.length>1&&React.createElement(U,{label:`Pages of ${m.name}`,value:t,options:m.pages,onChange:c}),React.createElement(_.Provider,{value:l},React.createElement(k,{from:s},d=>React.createElement(Re.Provider,{value:d.stamp},React.createElement(Oo,{name:t,home:d}))))))}function Dr(e){["Enter","ArrowUp","ArrowDown"].includes(e.key)&&e.stopPropagation()}function Lr(){let[e]=g("report",null),[t,o]=(0,K.useState)(0),r=x("home",{key:e},t),{stamp:n,jobs:s,isBusy:a}=Et(),l=r.problem?"":r.answer?.stamp,p=(0,K.useRef)(0);return(0,K.useEffect)(()=>{if(n===void 0||l===void 0||n===l)return;let i=a?p.current+Br-Date.now():0,m=setTimeout(()=>{p.current=Date.now(),o(c=>c+1)},i);return()=>clearTimeout(m)},[n,l,a]),{home:r,jobs:s}}function qr(){let e=(0,Ve.useNotification)(),[t,o]=(0,K.useState)(null),[r,n]=(0,K.useState)(0),s=(0,K.useRef)(Promise.resolve());function a(l,p){o(l),n(i=>i+1),s.current=s.current.then(p).catch(i=>e({msg:C(i),variant:"error"})).finally(()=>n(i=>i-1))}return{grid:{shown:t,show:(l,p,i)=>a(l,()=>Pe(p,i))},isChanging:r>0,clear:()=>a(null,()=>(0,Po.executeOperator)("@voxel51/operators/clear_view"))}}var zo=`/* Colours come from the App's theme, so that both of its modes work. */

.po-panel {
  --text: var(--fo-palette-text-primary);
  --quiet: var(--fo-palette-text-secondary);
  --line: color-mix(in srgb, var(--text) 12%, transparent);
  --wash: color-mix(in srgb, var(--text) 6%, transparent);
  --card: var(--fo-palette-background-card, var(--fo-palette-background-header));
  --bad: var(--fo-palette-primary-main);
  --good: #499cef;
  --color: var(--bad);
  container-type: inline-size;
  width: 100%;
  color: var(--text);
  font-size: 14px;
  font-weight: normal;
  line-height: 1.4;
  overflow-wrap: break-word;
}

.po-panel :is(h2, h3, h4) {
  font-weight: 600;
}

:where(.po-panel) :is(h2, h3, h4, p) {
  margin: 0;
  font-size: inherit;
}

.po-panel h2 {
  font-size: 20px;
}

.po-panel :is(button, summary, [tabindex]):focus-visible,
.po-panel .Mui-focusVisible {
  outline: 2px solid var(--good);
  outline-offset: -2px;
}

/* Layout */

.po-header {
  position: sticky;
  top: 0;
  z-index: 2;
  display: flex;
  align-items: center;
  justify-content: space-between;
  padding: 0 8px;
  border-bottom: 1px solid var(--line);
  background: var(--fo-palette-background-mediaSpace);
  white-space: nowrap;
}

.po-header .MuiTabs-root,
.po-header .MuiTab-root {
  min-width: 0;
  min-height: 42px;
}

.po-header .MuiTab-root {
  padding: 0 clamp(6px, 2cqi, 16px);
  font-size: 14px;
  font-weight: 600;
}

.po-header .MuiButton-root {
  flex: none;
}

.po-header .po-changing {
  position: absolute;
  inset: auto 0 -2px;
  height: 2px;
}

.po-body,
.po-stack,
.po-card {
  display: flex;
  flex-direction: column;
  gap: 10px;
  min-width: 0;
}

.po-body {
  gap: 14px;
  box-sizing: border-box;
  max-width: 980px;
  margin: auto;
  padding: 16px clamp(10px, 2.5cqi, 20px) 32px;
}

.po-card {
  padding: 14px;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: var(--card);
}

.po-row {
  display: flex;
  align-items: center;
  gap: 6px 10px;
}

.po-wrap {
  flex-wrap: wrap;
}

.po-form {
  align-items: flex-start;
  row-gap: 12px;
}

.po-grow {
  flex: 1 1 auto;
  min-width: 0;
}

.po-columns {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(290px, 100%), 1fr));
  align-items: start;
  gap: 12px;
}

.po-scroll {
  overflow-x: auto;
}

.po-quiet {
  color: var(--quiet);
  font-weight: normal;
}

.po-message {
  white-space: pre-line;
}

/* Controls */

.po-panel .po-field {
  flex: 1 1 150px;
  min-width: 0;
}

.po-panel .po-narrow {
  flex: 0 0 108px;
}

.po-field .MuiInputBase-root,
.po-field label {
  font-size: 14px;
}

.po-panel .MuiOutlinedInput-root:not(.Mui-focused, .Mui-error) fieldset {
  border-color: var(--line);
}

.po-panel .MuiButton-root {
  flex: none;
  white-space: nowrap;
}

.po-panel .MuiButton-outlinedSecondary:enabled {
  border-color: color-mix(in srgb, var(--text) 25%, transparent);
  color: var(--text);
}

.po-panel .MuiAlert-action {
  align-items: center;
  padding-top: 0;
}

.po-panel .MuiLinearProgress-root {
  border-radius: 2px;
  background: var(--line);
}

.po-switch {
  flex-wrap: wrap;
}

.po-switch .MuiToggleButton-root {
  padding: 3px clamp(7px, 2cqi, 14px);
  border-color: var(--line);
  color: var(--quiet);
}

.po-switch .MuiToggleButton-root.Mui-selected {
  background: var(--line);
  color: var(--text);
}

/* A button that looks like its content. */
:where(.po-press, .po-cell, .po-choice) {
  box-sizing: border-box;
  padding: 0;
  border: 0;
  border-radius: 6px;
  background: none;
  color: inherit;
  font: inherit;
  text-align: left;
}

.po-panel :where(button:enabled, summary) {
  cursor: pointer;
}

.po-more > summary {
  color: var(--quiet);
}

.po-more[open] > summary {
  margin-bottom: 10px;
}

.po-more > div {
  padding-left: 16px;
}

.po-state {
  --color: var(--quiet);
  flex: none;
  padding: 1px 10px;
  border-radius: 12px;
  background: color-mix(in srgb, var(--color) 18%, transparent);
  color: color-mix(in srgb, var(--color) 72%, var(--text));
  font-size: 12px;
  font-weight: 600;
}

.po-state:is([data-state="lead"], [data-state="suspected"], [data-state="running"]) {
  --color: #d4a017;
}

.po-state:is([data-state="confirmed"], [data-state="worse"], [data-state="failed"]) {
  --color: #f85149;
}

.po-state:is([data-state="fixed"], [data-state="better"], [data-state="finished"]) {
  --color: #2ea043;
}

/* Empty pages */

.po-empty {
  align-items: center;
  gap: 16px;
  padding: 36px 20px;
  text-align: center;
}

.po-empty p {
  max-width: 440px;
  color: var(--quiet);
}

.po-empty .po-row {
  flex-wrap: wrap;
  justify-content: center;
}

.po-emblem {
  width: 132px;
  color: var(--good);
  fill: color-mix(in srgb, var(--text) 25%, transparent);
}

.po-emblem rect {
  fill: none;
  stroke: currentcolor;
  stroke-width: 2;
}

.po-emblem-missed {
  color: var(--bad);
  stroke-dasharray: 5 4;
}

.po-steps {
  display: flex;
  gap: 6px;
  width: min(100%, 480px);
  margin: 0;
  padding: 0;
  font-size: 13px;
}

.po-steps li {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  padding-top: 6px;
  border-top: 4px solid var(--line);
}

.po-steps [data-done="true"] {
  border-color: var(--good);
}

/* Headlines and slices */

.po-headline {
  flex-flow: row wrap;
  align-items: center;
  gap: 10px 24px;
}

.po-figure {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0 14px;
}

.po-figure > strong {
  color: var(--color);
  font-size: 52px;
  line-height: 1.1;
  font-variant-numeric: tabular-nums;
}

.po-figure > span {
  display: flex;
  flex-direction: column;
}

.po-figure b {
  font-size: 16px;
}

.po-before {
  color: var(--quiet);
  font-weight: normal;
}

.po-headline .po-figure {
  flex: 1 0 310px;
}

.po-threshold {
  display: flex;
  flex: 1 1 260px;
  flex-direction: column;
  font-size: 13px;
}

.po-threshold svg {
  width: 100%;
  height: 40px;
  margin-top: 4px;
  overflow: visible;
}

.po-threshold polyline {
  fill: none;
  stroke: var(--bad);
  stroke-width: 1.5;
  vector-effect: non-scaling-stroke;
}

.po-threshold .po-false {
  stroke: var(--good);
}

.po-threshold .MuiSlider-root {
  padding: 6px 0;
  color: var(--text);
}

.po-threshold .MuiSlider-mark {
  height: 10px;
}

.po-causes {
  flex-basis: 100%;
  min-height: 40px;
  padding-top: 12px;
  border-top: 1px solid var(--line);
}

.po-causes svg {
  display: block;
  margin-bottom: 8px;
  border-radius: 4px;
}

.po-causes rect {
  height: 100%;
  fill: var(--color);
}

.po-slice {
  gap: 0;
  padding: 0;
}

.po-slice > * {
  padding: 12px 14px;
}

.po-slice:hover {
  border-color: var(--quiet);
}

.po-slice[data-open="true"] {
  border-color: var(--bad);
}

.po-slice > button {
  align-items: stretch;
  gap: 8px;
}

.po-opened {
  border-top: 1px solid var(--line);
}

.po-slice > .po-footer {
  padding-top: 0;
}

.po-title {
  font-size: 15px;
  font-weight: 600;
}

.po-rate {
  display: grid;
  grid-template-columns: auto 1fr;
  align-items: center;
  gap: 0 14px;
  font-size: 13px;
}

.po-rate strong {
  grid-row: span 2;
  min-width: 58px;
  font-size: 28px;
  font-variant-numeric: tabular-nums;
}

.po-doubt {
  padding-left: 8px;
  border-left: 3px solid #d4a017;
  color: var(--quiet);
  font-size: 13px;
}

/* Pictures */

.po-strip {
  --height: 112px;
  display: flex;
  gap: 4px;
  height: var(--height);
  min-width: 0;
  overflow: hidden;
  mask-image: linear-gradient(to left, transparent, black 24px);
}

.po-low {
  --height: 54px;
  flex-wrap: wrap;
  mask-image: none;
}

.po-tile {
  flex: none;
  max-width: 100%;
  height: var(--height);
  border-radius: 4px;
  background: var(--wash);
}

.po-absent {
  display: grid;
  place-items: center;
  aspect-ratio: 2 / 3;
  color: var(--quiet);
  font-size: 11px;
  text-align: center;
}

.po-box {
  fill: none;
  stroke: var(--bad);
  stroke-width: 1.25;
  vector-effect: non-scaling-stroke;
}

.po-other {
  stroke: var(--good);
  stroke-dasharray: 5 3;
}

/* Charts */

.po-bar {
  width: 100%;
  min-width: 0;
  overflow: visible;
}

.po-panel [data-tone="good"] {
  --color: var(--good);
}

.po-panel [data-tone="plain"] {
  --color: color-mix(in srgb, var(--text) 45%, transparent);
}

.po-panel [data-tone="absent"] {
  --color: color-mix(in srgb, var(--text) 22%, transparent);
}

.po-track {
  fill: var(--wash);
}

.po-fill {
  fill: var(--color);
}

.po-whisker {
  stroke: var(--text);
  stroke-width: 1.5;
}

.po-mark {
  stroke: var(--good);
  stroke-linecap: round;
  stroke-width: 3;
}

.po-bar-row {
  display: grid;
  grid-template-columns: minmax(64px, 26%) 1fr 92px;
  align-items: center;
  gap: 10px;
  box-sizing: border-box;
  width: 100%;
  padding: 3px 6px;
}

.po-with-crops .po-bar-row {
  grid-template-columns: minmax(64px, 20%) 1fr 92px clamp(76px, 22cqi, 156px);
  min-height: 60px;
}

.po-pair .po-bar-row {
  padding: 1px 0;
}

.po-bar-label {
  min-width: 0;
}

.po-bar-figure {
  color: var(--quiet);
  font-size: 13px;
  font-variant-numeric: tabular-nums;
  text-align: right;
}

button:is(.po-bar-row, .po-timeline):hover {
  background: var(--wash);
}

button:is(.po-bar-row, .po-timeline)[aria-pressed="true"] {
  background: var(--line);
}

.po-legend {
  display: flex;
  flex-wrap: wrap;
  gap: 2px 12px;
  font-size: 13px;
}

.po-key {
  color: var(--quiet);
  font-size: 13px;
}

.po-key::before {
  content: "";
  display: inline-block;
  width: 9px;
  height: 9px;
  margin-right: 6px;
  border-radius: 2px;
  background: var(--color);
}

.po-key-false,
.po-key-mark {
  --color: var(--good);
}

.po-key-mark::before {
  width: 3px;
  height: 12px;
  vertical-align: -1px;
}

.po-key-interval::before {
  width: 14px;
  height: 8px;
  border-inline: 1.5px solid var(--text);
  border-radius: 0;
  background: linear-gradient(var(--text), var(--text)) center / 100% 1.5px no-repeat;
}

.po-panel [data-cause="low_confidence"] {
  --color: #d4a017;
}

.po-panel [data-cause="poorly_placed"] {
  --color: #39c5cf;
}

.po-panel [data-cause="merged"] {
  --color: #a371f7;
}

.po-panel [data-cause="other_class"] {
  --color: #3fb950;
}

.po-panel [data-cause="unseen"] {
  --color: #e5534b;
}

.po-timeline {
  display: grid;
  grid-template-columns: 54px 1fr;
  align-items: center;
  gap: 0 10px;
  width: 100%;
  padding: 4px 6px;
}

.po-timeline .po-strip {
  grid-row: span 2;
  justify-content: center;
}

.po-timeline > svg {
  align-self: start;
  border-radius: 3px;
  background: var(--wash);
}

.po-timeline > svg rect {
  height: 100%;
  fill: var(--bad);
}

.po-timeline > svg [data-found="true"] {
  fill: var(--good);
}

.po-heatmap {
  width: 100%;
  border-collapse: separate;
  border-spacing: 3px;
  font-size: 13px;
}

.po-heatmap th {
  padding: 0 4px;
  font-weight: normal;
}

.po-heatmap td {
  padding: 0;
}

.po-heatmap th[scope="row"],
.po-heatmap td.po-axis {
  width: 1%;
  padding: 0 4px;
  text-align: right;
  white-space: nowrap;
}

.po-heatmap .po-axis {
  color: var(--quiet);
  font-weight: 600;
}

.po-cell {
  display: flex;
  flex-direction: column;
  align-items: center;
  justify-content: center;
  width: 100%;
  min-width: 44px;
  height: 42px;
  border-radius: 4px;
  background: color-mix(in srgb, var(--color) var(--heat, 0%), var(--wash));
  line-height: 1.2;
  white-space: nowrap;
}

.po-blank {
  opacity: 0.4;
}

button.po-cell:is(:hover, [aria-pressed="true"]) {
  box-shadow: inset 0 0 0 2px var(--text);
}

.po-plot {
  min-width: 0;
  overflow: hidden;
}

.po-plot svg {
  display: block;
}

.po-plot line {
  stroke: var(--line);
}

.po-plot text {
  fill: var(--quiet);
  font-size: 12px;
}

.po-plot polyline {
  fill: none;
  stroke-linecap: round;
  stroke-linejoin: round;
  stroke-width: 2;
}

.po-scatter circle {
  fill-opacity: 0.75;
  cursor: pointer;
}

.po-scatter circle:is(:hover, [data-chosen="true"]),
.po-scatter:focus-visible [data-cursor="true"] {
  stroke: var(--text);
  stroke-width: 2;
}

/* Answering by key */

.po-table {
  flex-flow: row wrap;
  gap: 14px 20px;
}

.po-stage {
  --height: clamp(220px, 42vh, 420px);
  display: flex;
  flex: 1 1 220px;
  justify-content: center;
  gap: 8px;
  height: var(--height);
  min-width: 0;
  border-radius: 6px;
  background: var(--wash);
}

.po-stage .po-tile {
  flex: 0 1 auto;
  min-width: 0;
  background: none;
}

.po-answers {
  display: flex;
  flex: 1 1 262px;
  flex-direction: column;
  gap: 8px;
  min-width: 0;
}

.po-choices {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(124px, 1fr));
  gap: 6px;
}

.po-choice {
  display: flex;
  align-items: center;
  gap: 8px;
  padding: 5px 8px 5px 5px;
  border: 1px solid var(--line);
}

.po-choice:disabled {
  opacity: 0.45;
}

.po-choice:is(:enabled:hover, [aria-pressed="true"]) {
  border-color: var(--bad);
}

.po-choice[aria-pressed="true"] {
  background: color-mix(in srgb, var(--bad) 20%, transparent);
}

.po-choice kbd {
  flex: none;
  width: 24px;
  border-radius: 4px;
  background: var(--line);
  font: inherit;
  font-weight: 600;
  line-height: 24px;
  text-align: center;
}

.po-undo,
.po-finished {
  flex-basis: 100%;
  flex-wrap: wrap;
}

.po-panel .po-finished {
  padding: 48px 0;
  text-align: center;
}

.po-unfocused {
  color: var(--bad);
}

.po-table:focus-within .po-unfocused {
  display: none;
}
`;var Fr={findings:"report",compare:"comparison",suspects:"suspects in review",training:"training run"},dt=class extends ge.Operator{get config(){return new ge.OperatorConfig({name:"turn_to_page",label:"Turn to a page of the pearl-ops panel",unlisted:!0})}async execute({datasetName:t,params:o}){let r=Fr[String(o.page)];r&&Oe(t,r,null),Oe(t,"page",o.page)}};document.head.append(Object.assign(document.createElement("style"),{textContent:zo}));(0,ge.registerOperator)(dt,be);(0,Ge.registerComponent)({name:"PearlOpsPanel",label:"pearl-ops",type:Ge.PluginComponentType.Component,component:Eo});})();
