// Built from plugin/panel by `make panel`. Do not edit.
"use strict";(()=>{var Io=Object.create;var ht=Object.defineProperty;var Fo=Object.getOwnPropertyDescriptor;var jo=Object.getOwnPropertyNames;var Ho=Object.getPrototypeOf,Ko=Object.prototype.hasOwnProperty;var Z=(e,t)=>()=>{try{return t||e((t={exports:{}}).exports,t),t.exports}catch(o){throw t=0,o}};var Vo=(e,t,o,r)=>{if(t&&typeof t=="object"||typeof t=="function")for(let n of jo(t))!Ko.call(e,n)&&n!==o&&ht(e,n,{get:()=>t[n],enumerable:!(r=Fo(t,n))||r.enumerable});return e};var u=(e,t,o)=>(o=e!=null?Io(Ho(e)):{},Vo(t||!e||!e.__esModule?ht(o,"default",{value:e,enumerable:!0}):o,e));var be=Z((Jr,bt)=>{bt.exports=window.__foo__});var vt=Z((Gr,wt)=>{wt.exports=window.__fop__});var x=Z((Wr,xt)=>{xt.exports=window.React});var kt=Z((Xr,yt)=>{yt.exports=window.__fou__});var se=Z((en,Rt)=>{Rt.exports=window.__fos__});var A=Z((tn,Tt)=>{Tt.exports=window.__mui__});var Ye=Z((on,Ot)=>{Ot.exports=window.recoil});var he=u(be(),1),Ge=u(vt(),1);var W=u(x(),1);var Re=u(x(),1),k=(0,Re.createContext)(""),Te=(0,Re.createContext)(""),S=(0,Re.createContext)({shown:null,show(){}});var Qe=new Set;function Jo(e){return Qe.add(e),()=>Qe.delete(e)}function ee(e,t){return`pearl-ops/1/${encodeURIComponent(e)}/${t}`}function Pe(e,t,o){localStorage.setItem(ee(e,t),JSON.stringify(o)),Oe.delete(ee(e,t));for(let r of Qe)r()}var Oe=new Map;function Go(e){return Oe.has(e)||Oe.set(e,localStorage.getItem(e)),Oe.get(e)??null}function g(e,t){let o=(0,W.useContext)(k),r=(0,W.useSyncExternalStore)(Jo,()=>Go(ee(o,e))),n=(0,W.useMemo)(()=>JSON.parse(r??"null"),[r]),s=(0,W.useCallback)(a=>Pe(o,e,a),[o,e]);return[n??t,s]}var Nt=u(be(),1),Ct=u(kt(),1),we="@pearl-ops/pearl-ops",St=`${we}/weak_slices`;function _t(e,t){if(t)throw new Error(String(t));let{answer:o,problem:r}=e;if(r)throw new Error(r);return o}async function T(e,t,o={}){let r={operator_uri:St,dataset_name:e,params:{event:t,arguments:o}},n=await(0,Ct.getFetchFunction)()("POST","/operators/execute",r);return _t(n.result,n.error_message||n.error)}function Ae(e,t={}){return new Promise((o,r)=>{(0,Nt.executeOperator)(St,{event:e,arguments:t},{skipErrorNotification:!0,callback:({result:n,error:s,errorMessage:a})=>{try{o(_t(n,a||s))}catch(l){r(l)}}}).catch(r)})}function N(e){return e instanceof Error&&e.message||"The App's server did not answer; see that it still runs."}var Mo=u(be(),1),Je=u(se(),1),X=u(A(),1),V=u(x(),1),Bo=u(Ye(),1);var te=u(x(),1);var Wo=40,Xe=class{constructor(t){this.request=t}request;state={};listeners=new Set;isAsking=!1;isOutdated=!1;subscribe=t=>(this.listeners.add(t),()=>this.listeners.delete(t));get isWatched(){return this.listeners.size>0}async refresh(){if(this.isOutdated=!0,!this.isAsking){for(this.isAsking=!0;this.isOutdated;){this.isOutdated=!1,this.state=await this.request().then(t=>({answer:t}),t=>({problem:N(t)}));for(let t of this.listeners)t()}this.isAsking=!1}}},ae=new Map;function Pt(e,t,o){let r=JSON.stringify([e,t,o]),n=ae.get(r)??new Xe(()=>T(e,t,o));ae.delete(r),ae.set(r,n);for(let[s,a]of ae)ae.size>Wo&&!a.isWatched&&ae.delete(s);return n}function At(e,t,o,r){let n=Pt(e,t,o);!n.isWatched&&n.state.answer===void 0&&(n.state={answer:r})}function y(e,t={},o=null){let r=Pt((0,te.useContext)(k),e,t),n=(0,te.useContext)(Te);return(0,te.useEffect)(()=>{r.refresh()},[r,n,o]),(0,te.useSyncExternalStore)(r.subscribe,()=>r.state)}var zt=u(se(),1),ie=u(x(),1),Mt=u(Ye(),1);var Et=3e3,Uo=1e3;function Ze(e){let[t,o]=(0,ie.useState)(0);return(0,ie.useEffect)(()=>{let r=setInterval(()=>document.hidden||o(n=>n+1),e);return()=>clearInterval(r)},[e]),t}function Bt(){let[e,t]=(0,ie.useState)(Et),o=Ze(e)+(0,Mt.useRecoilValue)(zt.refresher),{answer:r}=y("pulse",{},o),n=r?.jobs??[],s=n.some(a=>a.status==="running");return(0,ie.useEffect)(()=>t(s?Uo:Et),[s]),{stamp:r?.stamp,jobs:n,isBusy:s}}var Qo=800,Yo=50,et=class{constructor(t,o,r){this.dataset=t;this.key=o;let n=JSON.parse(localStorage.getItem(o)??"null");this.state={outbox:[],history:[],draft:null,...n,dealer:r,cards:[]}}dataset;key;state;listeners=new Set;isSending=!1;timer;subscribe=t=>(this.listeners.add(t),()=>this.listeners.delete(t));get drafted(){let{draft:t,cards:o}=this.state;return t&&t.id===o[0]?.id?t.values:{}}get question(){return this.state.cards[0]?.questions.find(({name:t})=>!Object.hasOwn(this.drafted,t))}answer(t,o,r){let{cards:n,outbox:s,history:a}=this.state;if(t!==n[0]||o!==this.question)return;let l={...this.drafted,[o.name]:r};if(Object.keys(l).length<t.questions.length){this.update({draft:{id:t.id,values:l}});return}this.update({cards:n.slice(1),draft:null,history:[...a,{card:t,values:l}].slice(-Yo),outbox:[...s,{id:t.id,values:l,is_undo:!1}]}),this.sendSoon()}undo(){let{cards:t,outbox:o,history:r}=this.state,n=r.at(-1);Object.keys(this.drafted).length?this.update({draft:null}):n&&(this.update({cards:[n.card,...t.filter(({id:s})=>s!==n.card.id)],history:r.slice(0,-1),outbox:[...o,{id:n.card.id,values:n.values,is_undo:!0}]}),this.sendSoon())}open(){this.update({cards:[],standing:void 0}),this.send()}async send(){if(this.isSending)return;this.isSending=!0;let{dealer:t,outbox:o}=this.state;try{let r={...t.args,reviewer:Xo(),changes:o},{cards:n,...s}=await T(this.dataset,t.event,r),a=this.state.outbox.slice(o.length),l=new Set([...this.state.cards,...a].map(({id:d})=>d)),p=Math.max(n.length-this.state.cards.length,0),i=[...this.state.cards,...n.filter(({id:d})=>!l.has(d)).slice(0,p)];this.update({cards:i,outbox:a,standing:s,problem:void 0}),a.length&&this.sendSoon()}catch(r){this.update({problem:N(r)})}this.isSending=!1}sendSoon(){this.timer??=window.setTimeout(()=>{this.timer=void 0,this.send()},Qo)}update(t){this.state={...this.state,...t};let{dealer:o,outbox:r,history:n,draft:s}=this.state;localStorage.setItem(this.key,JSON.stringify({dealer:o,outbox:r,history:n,draft:s}));for(let a of this.listeners)a()}},$t=new Map;function tt(e,t){let o=ee(e,`deck/${JSON.stringify(t)}`),r=$t.get(o)??new et(e,o,t);return $t.set(o,r),r}function Dt(e){for(let t of Object.keys(localStorage).filter(o=>o.startsWith(ee(e,"deck/")))){let{dealer:o,outbox:r}=JSON.parse(localStorage.getItem(t)??"");r.length&&tt(e,o).send()}}function Xo(){let e=ee("","reviewer"),t=localStorage.getItem(e)??crypto.getRandomValues(new Uint32Array(3)).join("-");return localStorage.setItem(e,t),t}var qt=u(se(),1),le=u(A(),1),Me=u(x(),1);function f(e){return e.toLocaleString("en-US")}function _(e){let t=e>0&&e<.01||e>.99&&e<1;return`${(100*e).toFixed(t?1:0)}%`}function Ee([e,t]){let o=t-e<.02?1:0;return`${(100*e).toFixed(o)}\u2013${(100*t).toFixed(o)}%`}function ze(e){return`${e<0?"\u2212":"+"}${Math.abs(100*e).toFixed(1)}`}function U(e){return String(Number(e.toPrecision(3)))}function C(e){return e.charAt(0).toUpperCase()+e.slice(1)}function Lt(e){return new Date(e).toLocaleString(void 0,{dateStyle:"medium",timeStyle:"short"})}function E(e){return`${100*Math.min(Math.max(e,0),1)}%`}function It({jobs:e}){return e.map(t=>React.createElement(Zo,{key:`${t.id} ${t.status}`,job:t}))}function Zo({job:e}){let t=(0,Me.useContext)(k),o=(0,qt.useNotification)(),[r,n]=(0,Me.useState)(!1),s=C(e.title);function a(l){n(!0),T(t,l,{job:e.id}).catch(p=>{n(!1),o({msg:N(p),variant:"error"})})}return e.status!=="running"&&e.status!=="queued"?r?null:React.createElement(le.Alert,{severity:e.status==="finished"?"success":"error",onClose:()=>a("dismiss_job")},React.createElement("b",null,s,": ",e.status,".")," ",React.createElement("span",{className:"po-message"},e.text)):React.createElement("section",{className:"po-card po-job","aria-label":s},React.createElement("div",{className:"po-row"},React.createElement("div",{className:"po-grow"},React.createElement("b",null,s),React.createElement("p",{className:"po-quiet"},e.text)),React.createElement(le.Button,{size:"small",variant:"outlined",color:"secondary",disabled:r,onClick:()=>a("cancel_job")},"Cancel")),e.status==="running"&&React.createElement(le.LinearProgress,{"aria-label":s,variant:e.share===null?"indeterminate":"determinate",value:100*(e.share??0)}))}var Gt=u(x(),1);function ot({share:e,interval:t,mark:o,tone:r="bad"}){return React.createElement("svg",{className:"po-bar","data-tone":r,height:"18","aria-hidden":!0},React.createElement("rect",{className:"po-track",y:"4",width:"100%",height:"10",rx:"3"}),React.createElement("rect",{className:"po-fill",y:"4",width:E(e),height:"10",rx:"3"}),t&&React.createElement("g",{className:"po-whisker"},React.createElement("line",{x1:E(t[0]),x2:E(t[1]),y1:"9",y2:"9"}),React.createElement("line",{x1:E(t[0]),x2:E(t[0]),y1:"5",y2:"13"}),React.createElement("line",{x1:E(t[1]),x2:E(t[1]),y1:"5",y2:"13"})),typeof o=="number"&&React.createElement("line",{className:"po-mark",x1:E(o),x2:E(o),y1:"1",y2:"17"}))}function z({label:e,figure:t,isPressed:o,onClick:r,children:n,...s}){let a=React.createElement(React.Fragment,null,React.createElement("span",{className:"po-bar-label"},e),React.createElement(ot,{...s}),React.createElement("span",{className:"po-bar-figure"},t),n);return r?React.createElement("button",{type:"button",className:"po-bar-row po-press","aria-pressed":o,onClick:r},a):React.createElement("div",{className:"po-bar-row"},a)}function rt({cause:e,opening:t}){return React.createElement("span",{className:"po-key","data-cause":e.cause},t," ",e.words," ",React.createElement("b",null,f(e.count)))}function Ft({causes:e}){let t=e.reduce((r,n)=>r+n.count,0),o=0;return React.createElement("div",{className:"po-causes"},React.createElement("svg",{width:"100%",height:"8","aria-hidden":!0},e.map(({cause:r,count:n})=>(o+=n,React.createElement("rect",{key:r,"data-cause":r,x:E((o-n)/t),width:E(n/t)})))),React.createElement("div",{className:"po-legend"},React.createElement("b",null,"Why"),e.map(r=>React.createElement(rt,{key:r.cause,cause:r}))))}var ce=u(x(),1);var jt=200,at=640,er=16,tr=600,oe=new Map,pe=[],nt=!1;function st(e,t,o){return JSON.stringify([e,t.path,Ht(t),o])}function Ht({box:e,other_box:t}){if(!t)return e;let o=Math.min(e[0],t[0]),r=Math.min(e[1],t[1]);return[o,r,Math.max(e[0]+e[2],t[0]+t[2])-o,Math.max(e[1]+e[3],t[1]+t[3])-r]}async function or(){nt=!0;for(let e=pe[0];e;e=pe[0]){let{dataset:t,side:o}=e,r=pe.filter(a=>a.dataset===t&&a.side===o).slice(0,er);pe=pe.filter(a=>!r.includes(a));let n=r.map(({crop:a})=>({path:a.path,box:Ht(a)})),s=await T(t,"tiles",{crops:n,side:o}).catch(a=>r.map(()=>N(a)));for(let[a,l]of r.entries())l.resolve(s[a]??"")}nt=!1}function it(e,t,o){let r=st(e,t,o),n=oe.get(r);if(n)return n;let s={promise:new Promise(a=>pe.push({dataset:e,crop:t,side:o,resolve:a}))};s.promise.then(a=>{s.picture=a,typeof a=="string"&&oe.delete(r)}),oe.set(r,s);for(let a of oe.keys()){if(oe.size<=tr)break;oe.delete(a)}return queueMicrotask(()=>nt||or()),s}function Be(e,t){let o=(0,ce.useContext)(k),r=e.map(a=>st(o,a,t)),[n,s]=(0,ce.useState)(new Map);return(0,ce.useEffect)(()=>{let a=!0,l=new Map;for(let p of e)it(o,p,t).promise.then(i=>{l.set(st(o,p,t),i),a&&s(new Map(l))});return()=>{a=!1}},[r.join()]),r.map(a=>n.get(a)??oe.get(a)?.picture)}function lt({crop:e,picture:t}){if(typeof t!="object")return React.createElement("span",{className:"po-tile po-absent",title:t},t&&"no crop");let[o,r,n,s]=t.window,[a,l]=t.image_size,p=d=>({x:d[0]*a,y:d[1]*l,width:d[2]*a,height:d[3]*l}),i=e.box[2]>=1&&e.box[3]>=1;return React.createElement("svg",{className:"po-tile",viewBox:t.window.join(" "),style:{aspectRatio:n/s},role:"img"},React.createElement("title",null,e.path.split(/[/\\]/).at(-1)),React.createElement("image",{href:t.uri,x:o,y:r,width:n,height:s,preserveAspectRatio:"none"}),!i&&React.createElement("rect",{className:"po-box",...p(e.box)}),e.other_box&&React.createElement("rect",{className:"po-box po-other",...p(e.other_box)}))}function B({crops:e,isLow:t}){let o=Be(e,jt);return e.length?React.createElement("span",{className:t?"po-strip po-low":"po-strip"},e.map((r,n)=>React.createElement(lt,{key:n,crop:r,picture:o[n]}))):null}var Kt=u(be(),1),F=u(A(),1),$e=u(x(),1);function v({operator:e,label:t,params:o={},...r}){let n=(0,Kt.usePromptOperatorInput)();return React.createElement(F.Button,{size:"small",variant:"outlined",...r,onClick:()=>n(`${we}/${e}`,o)},t)}function R({label:e,value:t,options:o,onChange:r}){return React.createElement(F.TextField,{select:!0,className:"po-field",size:"small",color:"secondary",label:e,value:t,onChange:n=>r(n.target.value)},o.map(([n,s])=>React.createElement(F.MenuItem,{key:n,value:n},s)))}function L(e){return e.map(t=>[t,t])}function De(e){return e.map(({key:t,title:o,made:r})=>[t,React.createElement("span",{key:t},o," ",React.createElement("span",{className:"po-quiet"},"\xB7 ",Lt(r)))])}function Q({label:e,value:t,options:o,onChange:r}){return React.createElement(F.ToggleButtonGroup,{className:"po-switch",exclusive:!0,size:"small","aria-label":e,value:t},o.map(([n,s])=>React.createElement(F.ToggleButton,{key:n,value:n,onClick:()=>r(n)},s)))}function D({label:e,value:t,onChange:o,placeholder:r,isNumber:n}){let[s,a]=(0,$e.useState)(t);(0,$e.useEffect)(()=>a(t),[t]);let l=!!n&&Number.isNaN(Number(s)),p=()=>s===t||l||o(s.trim());return React.createElement(F.TextField,{className:n?"po-field po-narrow":"po-field",size:"small",color:"secondary",label:e,placeholder:r,value:s,error:l,helperText:l&&"Type a number.",InputLabelProps:{shrink:!0},onChange:i=>a(i.target.value),onBlur:p,onKeyDown:i=>i.key==="Enter"&&p()})}var ve=u(A(),1),Vt=u(x(),1);function M({from:e,children:t}){return e.problem?React.createElement(ve.Alert,{severity:"error"},e.problem):e.answer===void 0?React.createElement(ve.Skeleton,{variant:"rounded",height:160,animation:!1,"aria-busy":!0}):t(e.answer)}function H({from:e,children:t}){let o=(0,Vt.useRef)(e),r=e.answer===void 0&&!e.problem;return r||(o.current=e),React.createElement("div",{className:"po-replaced","aria-busy":r},React.createElement(M,{from:o.current},t))}function O({title:e,actions:t,children:o}){return React.createElement("section",{className:"po-card po-empty"},React.createElement("svg",{className:"po-emblem",viewBox:"0 0 132 64","aria-hidden":!0},[4,50,96].map(r=>React.createElement("g",{key:r,transform:`translate(${r} 2)`,className:r===50?"po-emblem-missed":void 0},React.createElement("rect",{width:"32",height:"60",rx:"3"}),React.createElement("circle",{cx:"16",cy:"14",r:"6"}),React.createElement("path",{d:"M8 26q0-4 4-4h8q4 0 4 4v13h-3v15h-10v-15h-3z"})))),React.createElement("h2",null,e),o,React.createElement("div",{className:"po-row"},t.map((r,n)=>n?React.createElement(v,{key:r.label,...r,color:"secondary"}):React.createElement(v,{key:r.label,...r,variant:"contained"}))))}function Y({text:e,operator:t,params:o}){return e?React.createElement(ve.Alert,{severity:"warning",action:React.createElement(v,{operator:t,label:"Run again",params:o,color:"inherit"})},e):null}function P({title:e,children:t}){return React.createElement("details",{className:"po-more"},React.createElement("summary",null,e),React.createElement("div",{className:"po-stack"},t))}function h({of:e}){return[...new Set(e)].map(t=>React.createElement("p",{key:t,className:"po-quiet"},t))}var rr={lead:"Stands out from chance. Nobody has checked its people yet.",confirmed:"A review of its people bore it out.",refuted:"A review found it less weak than its tags suggest.",fixed:"A retrained detector no longer misses it more than others.",suspected:"Its rate rose, though not surely enough to call it worse."};function j({is:e}){return React.createElement("span",{className:"po-state","data-state":e,title:rr[e]},e)}var Jt=["newly missed","newly found","missed by both"];function Wt(){let[e,t]=g("comparison",null);return React.createElement(H,{from:y("comparison",{key:e})},o=>o?React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(R,{label:"Comparison",value:o.key,options:De(o.comparisons),onChange:t}),React.createElement(v,{operator:"compare_detectors",label:"New",color:"secondary"})),React.createElement(Y,{text:o.staleness,operator:"compare_detectors",params:o.again}),React.createElement(nr,{comparison:o})):React.createElement(O,{title:"Whom does the new detector lose?",actions:[{operator:"compare_detectors",label:"Compare detectors"},{operator:"import_predictions",label:"Import predictions"}]},React.createElement("p",null,"No comparison yet. Put two detectors' predictions in two fields, then compare them on the same people.")))}function nr({comparison:e}){let t=y("changed_people",{key:e.key}).answer,{slices:o,false_positives:r}=e,n=a=>(a/(r?.images??1)).toFixed(2),[s]=o;return React.createElement(React.Fragment,null,s&&React.createElement("section",{className:"po-card","aria-label":"Everyone"},React.createElement("div",{className:"po-figure"},React.createElement("strong",{"data-tone":s.after>s.before?"bad":"good"},React.createElement("span",{className:"po-before"},_(s.before)," \u2192 "),_(s.after)),React.createElement("span",null,React.createElement("b",null,"of ",e.noun," missed"),r&&React.createElement("span",{className:"po-quiet"},n(r.before)," \u2192 ",n(r.after)," false positives an image")))),o.map((a,l)=>React.createElement(sr,{key:`${a.state} ${a.description}`,comparison:e,position:l,people:t?.[l]})),o.length===1&&React.createElement("h3",null,"No kind of ",e.noun," changed more than everyone did."),React.createElement("div",{className:"po-row"},React.createElement(v,{operator:"check",label:"Check requirements",color:"secondary"})),React.createElement(P,{title:"Method and caveats"},React.createElement(h,{of:e.method})))}function sr({comparison:e,position:t,people:o}){let r=(0,Gt.useContext)(S),n=e.slices[t];if(!n)return null;let s=i=>`${e.key} ${t} ${i}`,a=Jt.find(i=>r.shown===s(i)),l=i=>r.show(s(i),"show_change",{key:e.key,position:t,outcome:i}),p=i=>`${C(i)} ${o?f(o.counts[i]??0):""}`;return React.createElement("article",{className:"po-card po-slice","data-open":!!a,"aria-label":n.description},React.createElement("button",{type:"button",className:"po-press po-stack","aria-expanded":!!a,onClick:()=>l(n.main_change)},React.createElement("span",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},C(n.description)),t>0&&React.createElement(j,{is:n.state})),o&&o.crops.length>0&&React.createElement("span",{className:"po-quiet"},C(n.main_change),":"),o&&React.createElement(B,{crops:o.crops}),React.createElement(Le,{change:n,names:[e.before,e.after]})),a&&React.createElement("div",{className:"po-stack po-opened"},React.createElement(Q,{label:"Show in the grid",value:a,onChange:l,options:Jt.map(i=>[i,p(i)])})))}function Le({change:e,names:t}){let{before:o,after:r,interval:n,size:s}=e;return React.createElement("span",{className:"po-pair"},React.createElement(z,{label:t[0],share:o,tone:"plain",figure:`${_(o)} missed`}),React.createElement(z,{label:t[1],share:r,tone:r>o?"bad":"good",figure:`${_(r)} missed`}),React.createElement("span",{className:"po-quiet"},ze(r-o)," points among ",f(s),", likely ",ze(n[0])," to ",ze(n[1])))}var Ut=u(se(),1),xe=u(x(),1);function re({rows:e,columns:t,cell:o}){return React.createElement("div",{className:"po-scroll"},React.createElement("table",{className:"po-heatmap"},React.createElement("thead",null,t.name&&React.createElement("tr",null,React.createElement("td",null),React.createElement("th",{className:"po-axis",colSpan:t.values.length},t.name)),React.createElement("tr",null,React.createElement("td",{className:"po-axis"},e.name),t.values.map(r=>React.createElement("th",{key:r,scope:"col",style:{width:`${99/t.values.length}%`}},r)))),React.createElement("tbody",null,e.values.map((r,n)=>React.createElement("tr",{key:r},React.createElement("th",{scope:"row"},r),t.values.map((s,a)=>React.createElement("td",{key:s},React.createElement(ar,{cell:o(n,a),place:`${r}, ${s}`}))))))))}function ar({cell:e,place:t}){if(!e)return React.createElement("span",{className:"po-cell po-blank"});let o={"data-tone":e.tone,style:{"--heat":`${Math.round(70*e.heat)}%`}},r=React.createElement(React.Fragment,null,React.createElement("b",null,e.text)," ",e.note&&React.createElement("small",null,e.note));if(!e.onClick)return React.createElement("span",{className:"po-cell",...o},r);let n=`${t}: ${e.text} ${e.note??""}`.trim();return React.createElement("button",{type:"button",className:"po-cell",...o,"aria-label":n,"aria-pressed":e.isPressed,onClick:e.onClick},r)}function Qt(){let e=(0,xe.useContext)(k),t=(0,Ut.useNotification)(),[o,r]=g("coverage",{rows:null,columns:null}),[n,s]=(0,xe.useState)(0),a=y("coverage",o,n);function l(p){T(e,"set_fewest",{min_size:Number(p)}).then(()=>s(n+1),i=>t({msg:N(i),variant:"error"}))}return React.createElement(H,{from:a},p=>{if(!p)return React.createElement(O,{title:"Who is missing from the data?",actions:[{operator:"tag",label:"Tag people"}]},React.createElement("p",null,"Nothing to count yet. Tag the people, or open a dataset whose boxes or images have attributes."));let i=L(p.dimensions),d=m=>m!==null&&p.dimensions.includes(m)?m:null,c={rows:d(o.rows)??p.rows.name,columns:d(o.columns)??p.columns.name};return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row po-wrap po-form"},React.createElement(R,{label:"Rows",value:c.rows,options:i,onChange:m=>r({...c,rows:m})}),React.createElement(R,{label:"Columns",value:c.columns,options:i,onChange:m=>r({...c,columns:m})}),React.createElement(D,{label:`Fewest ${p.noun}`,value:String(p.min_size),onChange:l,isNumber:!0})),React.createElement(ir,{counted:p}),React.createElement("section",{className:"po-card","aria-label":"Required"},React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},"Required combinations"),React.createElement(v,{operator:"coverage",label:"State them",params:{min_size:p.min_size},color:"secondary"})),React.createElement(h,{of:p.required.length?p.required:["None are stated."]})),React.createElement(P,{title:p.headline},React.createElement(h,{of:[...p.gaps,p.about]})))})}function ir({counted:e}){let t=(0,xe.useContext)(S),{rows:o,columns:r,counts:n,min_size:s}=e,a=({name:l,values:p})=>({name:l,values:p.map(String)});return React.createElement("section",{className:"po-card","aria-label":"Counts"},React.createElement(re,{rows:a(o),columns:a(r),cell:(l,p)=>{let i=n[l]?.[p]??null;if(i===null)return null;let d=Math.max(s-i,0),c=[[o.name,o.values[l]],[r.name,r.values[p]]],m=JSON.stringify(c);return{text:f(i),note:d?`${f(d)} short`:void 0,heat:d&&.25+.5*d/s,isPressed:t.shown===m,onClick:i?()=>t.show(m,"show_combination",{values:c}):void 0}}}),React.createElement("p",{className:"po-quiet"},"How many have each pair of values. Orange is too few to judge a detector by."))}var Yt=u(x(),1);var qe="(nothing)";function Xt({report:e}){let t={first:e.columns[0]??qe,second:qe,where:"",phrase:"",iou:"",confidence:""},[o,r]=g(`exploring ${e.key}`,t),n=i=>({value:o[i],onChange:d=>r({...o,[i]:d})}),s=i=>({...n(i),value:e.columns.includes(o[i])?o[i]:qe,options:L([...e.columns,qe])}),a=[o.first,o.second].filter(i=>e.columns.includes(i)),l={key:e.key,where:o.where,iou:o.iou?Number(o.iou):null,confidence:o.confidence?Number(o.confidence):null,...o.phrase?{phrase:o.phrase}:{by:a}},p=y("rates",l);return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row po-wrap po-form"},!o.phrase&&React.createElement(R,{label:"Along",...s("first")}),!o.phrase&&React.createElement(R,{label:"And along",...s("second")}),React.createElement(D,{label:"Or by a phrase",placeholder:"pushing a bicycle",...n("phrase")})),React.createElement("div",{className:"po-row po-wrap po-form"},React.createElement(D,{label:"Only where",placeholder:"age = child and height < 50",...n("where")}),e.is_of_misses&&React.createElement(D,{label:"Threshold",placeholder:String(e.confidence),isNumber:!0,...n("confidence")}),e.is_of_misses&&React.createElement(D,{label:"IoU",placeholder:String(e.iou),isNumber:!0,...n("iou")})),o.phrase&&!p.answer&&!p.problem&&React.createElement("p",{className:"po-quiet"},"Scoring each crop against the phrase\u2026"),React.createElement(M,{from:p},i=>React.createElement(React.Fragment,null,React.createElement(lr,{rates:i,asked:l}),o.phrase&&React.createElement("div",{className:"po-row"},React.createElement(v,{operator:"make_dimension",label:"Make it a dimension",params:{...e.who,phrase:o.phrase}})),React.createElement(h,{of:[i.caveat]}))))}function lr({rates:e,asked:t}){let o=(0,Yt.useContext)(S);function r({labels:c,size:m}){let w=JSON.stringify([t,c]),I=()=>o.show(w,"show_rate",{...t,labels:c});return m?{isPressed:o.shown===w,onClick:I}:{}}let{overall:n,cells:s,by:a}=e,{isPressed:l,onClick:p}=r(n),[i,d]=[0,1].map(c=>({name:a[c]??"",values:[...new Set(s.map(m=>m.labels[c]??""))]}));return React.createElement("section",{className:"po-card","aria-label":"Rates"},React.createElement("button",{type:"button",className:"po-press po-title",disabled:!p,"aria-pressed":l,onClick:p},C(e.headline)),a.length===1&&React.createElement("div",{className:"po-with-crops"},s.map(c=>React.createElement(z,{key:c.labels[0],label:c.labels[0]??"",share:c.size?c.misses/c.size:0,interval:c.size?c.interval:null,mark:n.size?n.misses/n.size:null,figure:c.size?`${_(c.misses/c.size)} of ${f(c.size)}`:"nobody",...r(c)},React.createElement(B,{crops:c.crops.slice(0,4),isLow:!0}))),React.createElement("span",{className:"po-legend"},React.createElement("span",{className:"po-key po-key-interval"},"95% interval"),React.createElement("span",{className:"po-key po-key-mark"},"all of them together"))),a.length===2&&i&&d&&React.createElement(re,{rows:i,columns:d,cell:(c,m)=>{let w=s[c*d.values.length+m];if(!w?.size)return null;let I=w.misses/w.size;return{text:_(I),note:`of ${f(w.size)}`,heat:I,...r(w)}}}))}var ro=u(A(),1),Fe=u(x(),1);var pt=u(A(),1),Zt=u(x(),1);var pr=["all","missed","found"];function eo({report:e,slice:t,slid:o}){let r=(0,Zt.useContext)(S),n=d=>`${e.key} ${t.rank} ${d}`,s=pr.find(d=>r.shown===n(d)),a=(d,c)=>r.show(n(c),d,{key:e.key,rank:t.rank,outcome:c}),l=o?.misses??t.misses,p=o?.size??t.size,{cause:i}=t;return React.createElement("article",{className:"po-card po-slice","data-open":!!s,"aria-label":t.description},React.createElement("button",{type:"button",className:"po-press po-stack","aria-expanded":!!s,onClick:()=>a("show_slice",s??"all")},React.createElement("span",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},C(t.description)),React.createElement(j,{is:t.state})),React.createElement(B,{crops:t.crops}),React.createElement("span",{className:"po-rate"},React.createElement("strong",null,_(l/p)),React.createElement(ot,{share:l/p,interval:o?null:t.interval,mark:o?null:t.expected_rate}),React.createElement("span",{className:"po-row po-wrap po-quiet"},React.createElement("span",{className:"po-grow"},f(l)," of ",f(p)," ",e.words.bad,!o&&`, likely ${Ee(t.interval)}; ${_(t.expected_rate)} expected`),i&&!o&&React.createElement(rt,{cause:i,opening:"Why:"}))),t.doubts.map(d=>React.createElement("span",{key:d,className:"po-doubt"},d))),s&&React.createElement("div",{className:"po-stack po-opened"},!o&&React.createElement(Q,{label:"Show in the grid",value:s,onChange:d=>a("show_slice",d),options:[["all",`All ${f(t.size)}`],["missed",`${C(e.words.bad)} ${f(t.misses)}`],["found",`${C(e.words.good)} ${f(t.size-t.misses)}`]]}),React.createElement(h,{of:t.sentences}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(cr,{report:e,slice:t}),React.createElement(pt.Button,{size:"small",variant:"outlined",color:"secondary",onClick:()=>a("save_slice",s)},"Save as a view"))))}function cr({report:e,slice:t}){let[,o]=g("page","findings"),[,r]=g(`review of ${e.key}`,0);function n(){r(t.rank),o("review")}return React.createElement(React.Fragment,null,t.is_reviewable&&React.createElement(pt.Button,{size:"small",variant:"contained",onClick:n},"Confirm by review"),t.discovered&&React.createElement(v,{operator:"make_dimension",label:"Make it a dimension",params:{...e.who,...t.discovered},variant:"contained"}),React.createElement(ct,{report:e,slice:t}))}function ct({report:e,slice:t}){let o=t.discovered?.phrase??String(t.rank);return React.createElement(v,{operator:"mine",label:"Mine examples",params:{which:o,key:e.key},color:"secondary"})}var to=u(A(),1),Ie=u(x(),1);var dt=8;function dr(e,t){let o=e.slice(1).map((s,a)=>s-(e[a]??s)),r=o.toSorted((s,a)=>s-a)[Math.floor((o.length-1)/2)]||1,n=[];for(let[s,a]of e.entries()){let l=!!t[s],p=n.at(-1);p&&p.isFound===l&&a<=p.end?p.end=a+r:n.push({start:a,end:a+r,isFound:l})}return n}function oo({report:e,timelines:t,threshold:o}){let[r,n]=(0,Ie.useState)(!1);return React.createElement("section",{className:"po-card","aria-label":"Tracks"},React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},"The tracks that are missed longest"),React.createElement("span",{className:"po-key"},"missed"),React.createElement("span",{className:"po-key po-key-false"},"found")),React.createElement("p",{className:"po-quiet"},e.tracks),React.createElement("div",null,t.slice(0,r?void 0:dt).map(s=>React.createElement(mr,{key:s.row,reportKey:e.key,timeline:s,threshold:o}))),t.length>dt&&!r&&React.createElement(to.Button,{size:"small",color:"secondary",onClick:()=>n(!0)},"Show ",t.length-dt," more"))}function mr({reportKey:e,timeline:t,threshold:o}){let r=(0,Ie.useContext)(S),n=`${e} track ${t.row}`,s=t.scores.map(i=>i!==null&&i>=o),a=dr(t.frames,s),l=a[0]?.start??0,p=(a.at(-1)?.end??1)-l;return React.createElement("button",{type:"button",className:"po-press po-timeline","aria-pressed":r.shown===n,onClick:()=>r.show(n,"show_track",{key:e,row:t.row})},React.createElement(B,{crops:[t.crop],isLow:!0}),React.createElement("span",{className:"po-row po-wrap"},React.createElement("span",{className:"po-grow"},t.name)," ",React.createElement("span",{className:"po-quiet"},"missed in ",f(s.filter(i=>!i).length)," of ",f(s.length)," frames")),React.createElement("svg",{width:"100%",height:"12","aria-hidden":!0},a.map(({start:i,end:d,isFound:c})=>React.createElement("rect",{key:i,"data-found":c,x:E((i-l)/p),width:E((d-i)/p)}))))}function no({report:e}){let t=y("sweep",{key:e.key}),o=t.answer?.curves??null,[r,n]=(0,Fe.useState)(e.confidence),s=o&&r!==e.confidence?o.thresholds.indexOf(r):-1,a=s<0?e.confidence:r;return React.createElement(React.Fragment,null,React.createElement("section",{className:"po-card po-headline","aria-label":"Everyone"},React.createElement(ur,{report:e,curves:o,step:s}),e.is_of_misses&&t.answer?.curves!==null&&!t.problem&&React.createElement(fr,{report:e,curves:o,value:a,onChange:n}),s<0&&e.causes.length>0&&React.createElement(Ft,{causes:e.causes}),s>=0&&React.createElement("div",{className:"po-row po-causes"},React.createElement("span",{className:"po-quiet po-grow"},"The slices were found and tested at ",U(e.confidence),"."),React.createElement(v,{operator:"find_weaknesses",label:`Search at ${U(a)}`,params:{...e.again,fppi:void 0,confidence:a}}))),React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},e.verdict),e.slices.length>0&&s<0&&React.createElement("span",{className:"po-legend"},React.createElement("span",{className:"po-key po-key-interval"},"95% interval"),React.createElement("span",{className:"po-key po-key-mark"},"expected"))),e.slices.map((l,p)=>React.createElement(eo,{key:l.rank,report:e,slice:l,slid:s<0?null:{size:o?.slices[p]?.size,misses:o?.slices[p]?.misses[s]}})),e.tracks&&React.createElement(oo,{report:e,timelines:t.answer?.timelines??[],threshold:a}),React.createElement(gr,{report:e}),React.createElement(P,{title:"Method and caveats"},React.createElement(h,{of:e.method})))}function ur({report:e,curves:t,step:o}){let r=(0,Fe.useContext)(S),n=t?.misses[o]??e.misses,s=t?.false_positives[o],a=t&&s!==void 0?s/t.images:e.false_positives_an_image,l=`${e.key} everyone`;return React.createElement("button",{type:"button",className:"po-figure po-press",disabled:o>=0,"aria-pressed":r.shown===l,onClick:()=>r.show(l,"show_slice",{key:e.key,rank:0,outcome:"missed"})},React.createElement("strong",null,_(n/e.size)),React.createElement("span",null,React.createElement("b",null,"of ",e.counted," ",e.words.bad),React.createElement("span",{className:"po-quiet"},f(n)," of ",f(e.size),o<0&&`, likely ${Ee(e.interval)}`),a!==null&&React.createElement("span",{className:"po-quiet"},a.toFixed(2)," false positives an image")))}function fr({report:e,curves:t,value:o,onChange:r}){let n=t?.thresholds??[o],s=Math.max(n.length-1,1),a=Math.max(t?.false_positives[0]??0,1),l=(p=[])=>p.map((i,d)=>`${d/s},${1-i}`).join(" ");return React.createElement("div",{className:"po-threshold"},React.createElement("div",{className:"po-row"},React.createElement("span",{className:"po-grow"},"Threshold ",React.createElement("b",null,U(o))),React.createElement("span",{className:"po-key"},"misses"),React.createElement("span",{className:"po-key po-key-false"},"false positives")),React.createElement("svg",{viewBox:"0 0 1 1",preserveAspectRatio:"none","aria-hidden":!0},React.createElement("polyline",{className:"po-false",points:l(t?.false_positives.map(p=>p/a))}),React.createElement("polyline",{points:l(t?.misses.map(p=>p/e.size))})),React.createElement(ro.Slider,{size:"small","aria-label":"Threshold",getAriaValueText:()=>U(o),disabled:!t,track:!1,max:s,marks:[{value:n.indexOf(e.confidence)}],value:n.indexOf(o),onChange:(p,i)=>r(n[i]??o)}))}function gr({report:e}){return e.breakdown.length?React.createElement(P,{title:"Plain rates, not tested against chance"},e.breakdown.map(([t,o])=>React.createElement("div",{key:t},React.createElement("h4",null,"By ",t),o.map(({label:r,size:n,misses:s})=>React.createElement(z,{key:r,label:r,share:s/n,figure:`${_(s/n)} of ${f(n)}`}))))):null}var so=u(A(),1),je=u(x(),1);function ao({report:e}){let[t,o]=(0,je.useState)(null);if(!e.slices.length)return React.createElement(O,{title:"Nothing to fix",actions:[{operator:"mine",label:"Mine by a phrase",params:{key:e.key}}]},React.createElement("p",null,"This report has no weak slice. You can still pick training images for a phrase or a slice that you type."));let r=t?.answer,n=["before",r?.pred_field??"after"];return React.createElement(React.Fragment,null,e.is_of_misses&&React.createElement(hr,{report:e,verified:t,onVerified:o}),e.slices.map(s=>{let a=r?.slices.find(({terms:l})=>JSON.stringify(l)===JSON.stringify(s.terms));return React.createElement("article",{key:s.rank,className:"po-card","aria-label":s.description},React.createElement("div",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},C(s.description)),React.createElement(j,{is:a?.state??(s.verified||s.state)})),React.createElement("div",{className:"po-row"},React.createElement("div",{className:"po-grow"},React.createElement(B,{crops:s.crops,isLow:!0})),React.createElement(ct,{report:e,slice:s})),a?React.createElement(Le,{change:a,names:n}):React.createElement(h,{of:[`${_(s.misses/s.size)} of ${f(s.size)} ${e.words.bad}.`]}))}),r&&React.createElement("h3",null,r.elsewhere.length?"Elsewhere":"No other slice was found to be worse."),r?.elsewhere.map(s=>React.createElement("article",{key:s.description,className:"po-card","aria-label":s.description},React.createElement("div",{className:"po-row"},React.createElement("span",{className:"po-title po-grow"},C(s.description)),React.createElement(j,{is:s.state})),React.createElement(Le,{change:s,names:n}))))}function hr({report:e,verified:t,onVerified:o}){let r=(0,je.useContext)(k),n=y("fields_to_verify",{key:e.key}).answer??[],[s,a]=g("retrained field",""),l=n.includes(s)?s:n[0];function p(){o({}),T(r,"verify",{key:e.key,pred_field:l}).then(d=>o({answer:d}),d=>o({problem:N(d)}))}let i=t!==null&&!t.answer&&!t.problem;return React.createElement("section",{className:"po-card","aria-label":"Verify"},React.createElement(h,{of:["Mine training images for a slice, retrain your detector, and import its predictions. Then verify."]}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(R,{label:"New predictions",value:l??"",options:L(n),onChange:a}),React.createElement(so.Button,{size:"small",variant:"contained",disabled:!l||i,onClick:p},"Verify"),React.createElement(v,{operator:"import_predictions",label:"Import",params:{field:"retrained"},color:"secondary"})),t&&React.createElement(M,{from:t},({headline:d,notes:c})=>React.createElement(React.Fragment,null,React.createElement("p",null,d),React.createElement(P,{title:"Thresholds and caveats"},React.createElement(h,{of:c})))))}var io=u(x(),1);function lo(){return React.createElement(M,{from:y("label_counts")},e=>e.length?React.createElement("div",{className:"po-columns"},e.map(t=>React.createElement(br,{key:t.name,category:t}))):React.createElement(O,{title:"How are the labels spread?",actions:[{operator:"import_dataset",label:"Import a dataset"}]},React.createElement("p",null,"No attribute labels here. Import an attribute dataset, such as PEARL, Market-1501 or a CSV of your own.")))}function br({category:e}){let t=(0,io.useContext)(S),o=e.bars.reduce((r,n)=>r+n.count,0);return React.createElement("section",{className:"po-card","aria-label":e.name},React.createElement("h3",null,e.name),React.createElement("div",null,e.bars.map(r=>{let n={category:e.name,value:r.value},s=JSON.stringify(n);return React.createElement(z,{key:r.value,label:r.value,share:r.count/o,tone:r.is_absent?"absent":"good",figure:`${f(r.count)} \xB7 ${_(r.count/o)}`,isPressed:t.shown===s,onClick:()=>t.show(s,"show_label",n)})})))}var ke=u(x(),1);var de=u(x(),1);var K={left:52,right:12,top:10,bottom:38},po=["#ff6d04","#499cef","#3fb950","#d95fd0","#d4a017","#39c5cf","#f85149","#a371f7","#a9825d"];function J(e){return po[e%po.length]??"gray"}function me(e){let t=Math.min(...e),o=Math.max(...e),r=.05*(o-t)||.05*Math.abs(o)||1;return[t-r,o+r]}function co({range:[e,t],isWhole:o}){let r=10**Math.floor(Math.log10((t-e)/5)),n=[1,2,5,10].map(l=>l*r).find(l=>(t-e)/l<=6)??r,s=o?Math.max(n,1):n,a=Math.ceil(e/s);return Array.from({length:Math.floor(t/s+1e-9)-a+1},(l,p)=>(a+p)*s)}function ue({x:e,y:t,height:o,children:r}){let n=(0,de.useRef)(null),[s,a]=(0,de.useState)(400);(0,de.useLayoutEffect)(()=>{let m=new ResizeObserver(([w])=>w&&a(w.contentRect.width));return n.current&&m.observe(n.current),()=>m.disconnect()},[]);let l=s-K.right,p=o-K.bottom,i=(m,[w,I])=>(m-w)/(I-w),d=m=>K.left+i(m,e.range)*(l-K.left),c=m=>p-i(m,t.range)*(p-K.top);return React.createElement("div",{ref:n,className:"po-plot"},React.createElement("svg",{width:s,height:o,role:"img","aria-label":`${t.title} against ${e.title}`},co(e).map(m=>React.createElement("g",{key:m},React.createElement("line",{x1:d(m),x2:d(m),y1:K.top,y2:p}),React.createElement("text",{x:d(m),y:p+15,textAnchor:"middle"},U(m)))),co(t).map(m=>React.createElement("g",{key:m},React.createElement("line",{x1:K.left,x2:l,y1:c(m),y2:c(m)}),React.createElement("text",{x:K.left-6,y:c(m)+4,textAnchor:"end"},U(m)))),React.createElement("text",{x:(K.left+l)/2,y:o-4,textAnchor:"middle"},e.title),React.createElement("text",{transform:`translate(11 ${(K.top+p)/2}) rotate(-90)`,textAnchor:"middle"},t.title),r((m,w)=>[d(m),c(w)])))}function ye({through:e,color:t,isDotted:o}){return React.createElement("polyline",{points:e.join(" "),stroke:t,strokeDasharray:o?"1 5":void 0})}function He({entries:e}){return React.createElement("div",{className:"po-legend"},e.map(([t,o])=>React.createElement("span",{key:t,className:"po-key",style:{"--color":o}},t)))}var Ke=u(x(),1);var mo="#999999",wr={ArrowLeft:-1,ArrowRight:1,PageDown:-25,PageUp:25};function uo({points:e,axes:t,chosen:o,onChoose:r}){let n=(0,Ke.useMemo)(()=>e.toSorted((c,m)=>c.x-m.x),[e]),[s,a]=(0,Ke.useState)(0);function l(c){let m=wr[c.key],w=n[s];if(m)a(Math.min(Math.max(s+m,0),n.length-1));else if(c.key==="Enter"&&w)r(w.id);else return;c.preventDefault()}let p={title:`cosine to \u201C${t[0]}\u201D`,range:me(e.map(c=>c.x))},i={title:`cosine to \u201C${t[1]}\u201D`,range:me(e.map(c=>c.y))},d=c=>c!==null&&t.includes(c)?J(t.indexOf(c)):mo;return React.createElement(React.Fragment,null,React.createElement(He,{entries:[...t.map(c=>[c,d(c)]),["any other",mo]]}),React.createElement("div",{className:"po-scatter",role:"slider","aria-label":"Crops from left to right. Enter shows one.","aria-valuemin":1,"aria-valuemax":n.length,"aria-valuenow":s+1,tabIndex:0,onKeyDown:l},React.createElement(ue,{x:p,y:i,height:340},c=>n.map((m,w)=>{let[I,Se]=c(m.x,m.y);return React.createElement("circle",{key:m.id,cx:I,cy:Se,r:m.id===o?7:4,fill:d(m.value),"data-cursor":w===s,"data-chosen":m.id===o,onClick:()=>r(m.id)})}))))}var fo=u(A(),1),go=u(x(),1);function ho({crop:e,dimension:t}){let[o,r]=g("other models",""),[n,s]=g("captions",""),[a,l]=(0,go.useState)(null);function p(){l({}),Ae("score_crop",{crop:e,dimension:t,models:o,captions:n}).then(i=>l({answer:i}),i=>l({problem:N(i)}))}return React.createElement(React.Fragment,null,React.createElement(h,{of:["Select one crop in the grid, or choose a point under Cosines."]}),React.createElement("div",{className:"po-row po-wrap po-form"},React.createElement(D,{label:"Other models",placeholder:"with commas between",value:o,onChange:r}),React.createElement(D,{label:"Captions",placeholder:"with semicolons between",value:n,onChange:s}),React.createElement(fo.Button,{size:"small",variant:"contained",onClick:p},"Score the crop")),a&&React.createElement(M,{from:a},i=>i.map(({model:d,scores:c})=>React.createElement("div",{key:d},React.createElement("h4",null,d),c.map(([m,w])=>React.createElement(z,{key:m,label:m,share:w,tone:"good",figure:_(w)}))))))}var vr=[["confusion","Confusion"],["cosines","Cosines"],["curves","Precision"],["correlation","Correlation"],["crop","One crop"]];function bo(){let[e,t]=g("dimension",null),o=y("quality",{dimension:e});return React.createElement(H,{from:o},({is_tagged:r,diagnosis:n})=>n?React.createElement(xr,{diagnosis:n,choose:t}):React.createElement(O,{title:"How far can the tags be trusted?",actions:[r?{operator:"evaluate_tags",label:"Evaluate tags"}:{operator:"tag",label:"Tag people"}]},React.createElement("p",null,"No evaluation yet. With labels it measures each tag's accuracy. Without them it still shows how the crops spread, and which tags move together.")))}function xr({diagnosis:e,choose:t}){let o=(0,ke.useContext)(S),[r,n]=g("quality chart",e.confusion?"confusion":"cosines"),[s,a]=(0,ke.useState)(null),l=e.accuracies.map(([i])=>i);function p(i){a(i),o.show(`crop ${i}`,"show_crop",{crop:i})}return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(R,{label:"Dimension",value:e.dimension,options:L(l),onChange:t}),React.createElement(v,{operator:"evaluate_tags",label:"Evaluate",color:"secondary"})),React.createElement(Y,{text:e.staleness,operator:"evaluate_tags"}),React.createElement("section",{className:"po-card","aria-label":"Chart"},React.createElement("p",null,e.summary),React.createElement(Q,{label:"Chart",value:r,options:vr,onChange:n}),r==="confusion"&&React.createElement(kr,{diagnosis:e}),r==="cosines"&&React.createElement(React.Fragment,null,React.createElement(uo,{key:e.dimension,points:e.points,axes:e.axes,chosen:s,onChoose:p}),React.createElement(h,{of:["How like each crop is to two values' prompts. Choose a point to see its crop."]})),r==="curves"&&React.createElement(Nr,{diagnosis:e}),r==="correlation"&&React.createElement(Cr,{names:l,correlations:e.correlations}),r==="crop"&&React.createElement(ho,{key:e.dimension,crop:s,dimension:e.dimension})),React.createElement(yr,{diagnosis:e,choose:t}),React.createElement(P,{title:"Origin"},React.createElement(h,{of:[e.about]})))}function yr({diagnosis:e,choose:t}){let o=e.accuracies.map(([r,n])=>{if(!n||n[0]===null)return null;let[s,a,l]=n;return React.createElement(z,{key:r,label:r,share:s,interval:[a,l],tone:"good",figure:s.toFixed(2),isPressed:r===e.dimension,onClick:()=>t(r)})});return o.some(Boolean)?React.createElement("section",{className:"po-card","aria-label":"Balanced accuracy"},React.createElement("h3",null,"Balanced accuracy of each dimension"),React.createElement("div",null,o)):null}function kr({diagnosis:{confusion:e,dimension:t}}){let o=(0,ke.useContext)(S);return e?React.createElement(re,{rows:{name:"labelled",values:e.labels},columns:{name:"tagged",values:e.tags},cell:(r,n)=>{let s=e.counts[r]??[],a=s[n];if(!a)return null;let l=`${t} ${r} ${n}`;return{text:f(a),heat:a/s.reduce((p,i)=>p+i),tone:r===n?"good":void 0,isPressed:o.shown===l,onClick:()=>o.show(l,"show_confused",{dimension:t,row:r,column:n})}}}):React.createElement(h,{of:["This needs labels for this dimension."]})}function Nr({diagnosis:{curves:e,recalls:t}}){return e.length?React.createElement(React.Fragment,null,React.createElement(He,{entries:e.map(([o,r],n)=>[`${o} (${r.zero_shot_ap.toFixed(2)}, ${r.probe_ap.toFixed(2)})`,J(n)])}),React.createElement(ue,{x:{title:"recall",range:[0,1]},y:{title:"precision",range:[0,1]},height:320},o=>e.map(([r,n],s)=>{let a=l=>l.map((p,i)=>o(t[i]??1,p));return React.createElement("g",{key:r},React.createElement(ye,{through:a(n.zero_shot),color:J(s)}),React.createElement(ye,{through:a(n.probe),color:J(s),isDotted:!0}))})),React.createElement(h,{of:["Solid: by the prompts. Dotted: what training could reach. In brackets, the average precision of each."]})):React.createElement(h,{of:["This needs more labels for this dimension."]})}function Cr({names:e,correlations:t}){let o={name:"",values:e};return React.createElement(React.Fragment,null,React.createElement(re,{rows:o,columns:o,cell:(r,n)=>{let s=t[r]?.[n]??null;return r===n||s===null?null:{text:s.toFixed(2),heat:s}}}),React.createElement(h,{of:["How much two tags move together (Cram\xE9r's V). A high value can mean that the model mixes them up."]}))}function wo({reports:e,report:t}){let[,o]=g("report",null),r=y("staleness",{key:t.key});return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(R,{label:"Report",value:t.key,options:De(e),onChange:o}),React.createElement(v,{operator:"find_weaknesses",label:"New",color:"secondary"})),React.createElement(Y,{text:r.answer,operator:"find_weaknesses",params:t.again}))}var vo=u(A(),1),ge=u(x(),1);var G=u(A(),1),q=u(x(),1);var Sr=16,_r="123456789abcdefghijklmnopqrstuvwxyz",mt=new Map([["can't tell","0"],["not applicable","-"],["none of these","="]]);function fe({dealer:e}){let t=(0,q.useContext)(k),o=tt(t,e),{cards:r,standing:n,problem:s,outbox:a}=(0,q.useSyncExternalStore)(o.subscribe,()=>o.state);(0,q.useEffect)(()=>o.open(),[o]),(0,q.useEffect)(()=>{for(let c of r.slice(0,Sr).flatMap(m=>m.crops))it(t,c,at)},[t,r]);let p=s&&React.createElement(G.Alert,{severity:"error",action:React.createElement(G.Button,{size:"small",color:"inherit",onClick:()=>o.send()},"Try again")},s," ",a.length>0&&"Your answers are kept in this browser until they can be saved.");if(!n)return p||React.createElement(G.Skeleton,{variant:"rounded",height:380,animation:!1,"aria-busy":!0});let i=a.reduce((c,m)=>c+(m.is_undo?-1:1),n.done),d=Math.max(n.goal,i);return React.createElement(React.Fragment,null,p,n.warnings.map(c=>React.createElement(G.Alert,{key:c,severity:"warning"},c)),React.createElement(Tr,{deck:o}),React.createElement("section",{className:"po-card","aria-label":"Progress"},React.createElement("div",{className:"po-row"},React.createElement("b",{className:"po-grow"},f(i)," answered",d>i&&React.createElement("span",{className:"po-quiet"}," of ",f(d))),React.createElement("output",{className:"po-quiet"},a.length?"Saving\u2026":"All saved"),n.verdict&&React.createElement(j,{is:n.verdict})),React.createElement(G.LinearProgress,{variant:"determinate",value:d?100*i/d:0,"aria-label":"Answered"}),React.createElement(h,{of:[n.status]})))}function Rr(e){let t=e.choices.filter(o=>!mt.has(o));return new Map(e.choices.map(o=>[o,mt.get(o)??_r[t.indexOf(o)]]))}function Tr({deck:e}){let{cards:t,history:o,outbox:r}=e.state,n=t[0],{question:s,drafted:a}=e,l=Be(n?.crops??[],at),p=l.every(b=>b!==void 0),[i,d]=(0,q.useState)({values:[]}),c=i.of===s?i.values:[],m=(0,q.useRef)(null);(0,q.useEffect)(()=>{m.current?.focus({preventScroll:!0}),m.current?.scrollIntoView({block:"nearest"})},[]);function w(b){!n||!s||!p||(e.answer(n,s,b),d({values:[]}))}function I(b){s?.is_multiple?mt.has(b)?w([b]):c.includes(b)?d({of:s,values:c.filter($=>$!==b)}):d({of:s,values:[...c,b]}):w(b)}let Se=s?Rr(s):new Map;function Lo(b){let $=b.key.toLowerCase(),ft=b.ctrlKey||b.metaKey||b.altKey,gt=[...Se].find(([,qo])=>qo===$)?.[0],_e;if($==="backspace"||$==="z"&&ft)_e=()=>e.undo();else if(gt!==void 0&&!ft)_e=()=>I(gt);else if($==="enter"&&c.length&&b.target===m.current)_e=()=>w(c);else return;b.preventDefault(),b.stopPropagation(),b.repeat||_e()}let We=b=>$=>{$.detail<2&&b(),m.current?.focus({preventScroll:!0})},Ue=o.at(-1);return React.createElement("div",{ref:m,className:"po-card po-table",role:"application","aria-label":"Answer by key","aria-busy":!p,"data-card":n?.id,tabIndex:0,onKeyDown:Lo},n&&s?React.createElement(React.Fragment,null,React.createElement("div",{className:"po-stage"},n.crops.map((b,$)=>React.createElement(lt,{key:`${b.path} ${b.box}`,crop:b,picture:l[$]}))),React.createElement("div",{className:"po-answers"},React.createElement("h2",{"aria-live":"polite"},C(s.prompt)),React.createElement(h,{of:[n.note,...l].filter(b=>typeof b=="string")}),n.questions.length>1&&React.createElement("p",{className:"po-quiet"},"Question ",Object.keys(a).length+1," of ",n.questions.length),React.createElement("div",{className:"po-choices"},[...Se].map(([b,$])=>React.createElement("button",{key:b,type:"button",className:"po-choice","aria-pressed":s.is_multiple?c.includes(b):void 0,onClick:We(()=>I(b))},$&&React.createElement("kbd",null,$)," ",b)),s.is_multiple&&React.createElement("button",{type:"button",className:"po-choice",disabled:!c.length,onClick:We(()=>w(c))},React.createElement("kbd",null,"\u21B5")," that is all")))):React.createElement("h2",{className:"po-finished"},r.length?"Waiting for the next ones\u2026":"Nobody is left to look at."),React.createElement("div",{className:"po-row po-undo"},React.createElement("button",{type:"button",className:"po-choice",disabled:!Ue&&!Object.keys(a).length,onClick:We(()=>e.undo())},React.createElement("kbd",null,"\u232B")," Undo"),React.createElement("span",{className:"po-quiet po-grow"},Ue&&`Last answer: ${Object.values(Ue.values).flat().join(", ")}`),React.createElement("span",{className:"po-unfocused"},"Click here, or tab here, to answer by key.")))}function xo({report:e}){let[t,o]=g(`review of ${e.key}`,0),r=e.slices.filter(a=>a.is_reviewable),n=r.find(a=>a.rank===t)??r[0];if(!n)return React.createElement(O,{title:"Nothing to review",actions:[{operator:"audit",label:"Tag and search again"}]},React.createElement("p",null,"A review corrects a weak slice's rate for the errors of its tags. No slice of this report rests on a tag."));let s=r.map(a=>[a.rank,C(a.description)]);return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(R,{label:"Slice",value:n.rank,options:s,onChange:o})),React.createElement(Or,{key:n.rank,reportKey:e.key,rank:n.rank}))}function Or({reportKey:e,rank:t}){let o=(0,ge.useContext)(k),[r,n]=(0,ge.useState)({});return(0,ge.useEffect)(()=>{T(o,"open_review",{key:e,rank:t}).then(s=>n({answer:s}),s=>n({problem:N(s)}))},[o,e,t]),r.problem?React.createElement(vo.Alert,{severity:"info"},"The review cannot start. ",r.problem):React.createElement(M,{from:r},s=>React.createElement(fe,{dealer:{event:"review_cards",args:{key:e,review:s}}}))}function yo({start:e,purpose:t}){return React.createElement(O,{title:t,actions:e.actions},React.createElement("ol",{className:"po-steps"},e.has.map(([o,r])=>React.createElement("li",{key:o,"data-done":r!==null},React.createElement("b",null,o),React.createElement("span",{className:"po-quiet"},r??"none yet")))),React.createElement("p",null,"No report yet. ",e.text))}var ne=u(A(),1),ko=u(x(),1);function No(){let[e,t]=g("suspects in review",null);return React.createElement(M,{from:y("suspects")},o=>{if(!o)return React.createElement(O,{title:"Is it the detector, or the labels?",actions:[{operator:"suspect_labels",label:"Find suspect labels"}]},React.createElement("p",null,"Some misses are boxes that are empty, doubled or badly drawn. Find those before you retrain."));let r=o.kinds.find(n=>n.kind===e);return r?React.createElement(Ar,{listed:o,kind:r,onBack:()=>t(null)}):React.createElement(Pr,{listed:o,onReview:t})})}function Co(){return React.createElement("span",{className:"po-legend"},React.createElement("span",{className:"po-key"},"the suspect"),React.createElement("span",{className:"po-key po-key-false"},"the detector's box, or a twin label"))}function Pr({listed:e,onReview:t}){let o=(0,ko.useContext)(S);return React.createElement(React.Fragment,null,React.createElement(Y,{text:e.staleness,operator:"suspect_labels",params:e.again}),React.createElement("section",{className:"po-card po-headline","aria-label":"Everyone"},React.createElement("div",{className:"po-figure"},React.createElement("strong",null,f(e.kinds.reduce((r,n)=>r+n.likely,0))),React.createElement("span",null,React.createElement("b",null,"likely label errors"),React.createElement("span",{className:"po-quiet"},"among ",f(e.labels)," labels"))),React.createElement(v,{operator:"suspect_labels",label:"New",color:"secondary"})),e.kinds.length>0&&React.createElement(Co,null),e.kinds.map(({kind:r,title:n,likely:s,size:a,errors:l,answered:p,crops:i})=>{let d=`${e.key} ${r}`;return React.createElement("article",{key:r,className:"po-card po-slice","data-open":o.shown===d,"aria-label":n},React.createElement("button",{type:"button",className:"po-press po-stack","aria-pressed":o.shown===d,onClick:()=>o.show(d,"show_suspects",{key:e.key,kind:r})},React.createElement("span",{className:"po-title"},C(n)),React.createElement(B,{crops:i})),React.createElement("div",{className:"po-row po-footer"},React.createElement("span",{className:"po-quiet po-grow"},f(a)," suspected, ",f(s)," of them likely.",p>0&&` Errors among the ${f(p)} reviewed: ${f(l)}.`),React.createElement(ne.Button,{size:"small",variant:"outlined",onClick:()=>t(r)},"Review these")))}),React.createElement(P,{title:"Method and caveats"},React.createElement(h,{of:e.method})))}function Ar({listed:e,kind:t,onBack:o}){let[r,n]=g("suspects by track",!1),s={key:e.key,kind:t.kind,whole_track:e.has_tracks&&r};return React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement("h3",{className:"po-grow"},C(t.title)),React.createElement(ne.Button,{size:"small",variant:"outlined",color:"secondary",onClick:o},"All suspects")),React.createElement(Co,null),e.has_tracks&&React.createElement(ne.FormControlLabel,{label:"An answer holds for the whole track",control:React.createElement(ne.Checkbox,{size:"small",checked:r,onChange:(a,l)=>n(l)})}),React.createElement(fe,{dealer:{event:"suspect_cards",args:s}}))}var Ne=u(A(),1),Ce=u(x(),1);function So(){let e=y("teachable").answer??[];return React.createElement(React.Fragment,null,React.createElement(Er,null),e.length>0&&React.createElement(Mr,{dimensions:e}))}function Er(){let e=(0,Ce.useContext)(k),[t,o]=g("own name",""),[r,n]=g("own values",""),[s,a]=(0,Ce.useState)(null);function l(){a({}),T(e,"preview",{name:t,values:r}).then(i=>a({answer:i}),i=>a({problem:N(i)}))}let p=s!==null&&!s.answer&&!s.problem;return React.createElement("section",{className:"po-card","aria-label":"Preview"},React.createElement("h3",null,"Try a dimension of your own"),React.createElement(h,{of:["Name it, and see whom the model picks. Nothing is stored."]}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(D,{label:"Name",placeholder:"pushing a bicycle",value:t,onChange:o}),React.createElement(D,{label:"Values",placeholder:"yes, no",value:r,onChange:n}),React.createElement(Ne.Button,{size:"small",variant:"contained",disabled:p,onClick:l},"Preview")),s&&React.createElement(M,{from:s},i=>React.createElement(zr,{tried:i})))}function zr({tried:e}){return React.createElement(React.Fragment,null,e.values.map(({value:t,count:o,crops:r})=>React.createElement("div",{key:t,className:"po-stack"},React.createElement("h4",null,t," ",React.createElement("span",{className:"po-quiet"},"\xB7 ",f(o)," tagged so. The likeliest:")),React.createElement(B,{crops:r}))),e.warnings.map(t=>React.createElement(Ne.Alert,{key:t,severity:"warning"},t)),React.createElement(P,{title:"Prompts"},React.createElement(h,{of:[e.headline,...e.values.map(({value:t,prompts:o})=>`${t}: ${o.join("; ")}`)]})),React.createElement("div",{className:"po-row"},React.createElement(v,{operator:"add_dimension",label:"Tag everyone",params:e.params})))}function Mr({dimensions:e}){let[t,o]=g("dimension to label",""),r=e.includes(t)?t:e[0]??"",[n,s]=(0,Ce.useState)(null);return React.createElement(React.Fragment,null,React.createElement("section",{className:"po-card","aria-label":"Labelling"},React.createElement("h3",null,"Label a few, then train"),React.createElement(h,{of:["Where the tags are often wrong, label the crops that would teach the tagger most."]}),React.createElement("div",{className:"po-row po-wrap"},React.createElement(R,{label:"Dimension",value:r,options:L(e),onChange:o}),n!==r&&React.createElement(Ne.Button,{size:"small",variant:"outlined",onClick:()=>s(r)},"Start labelling"),React.createElement(v,{operator:"train",label:"Train a tagger",color:"secondary"}))),n===r&&React.createElement(fe,{dealer:{event:"label_cards",args:{dimension:r}}}))}var To=u(se(),1),Oo=u(A(),1),Po=u(x(),1);var Br=3e3,_o={operator:"train",label:"Train a tagger"};function Ao(){let[e,t]=g("training run",null),o=y("training",{folder:e},Ze(Br));return React.createElement(H,{from:o},r=>r?React.createElement(React.Fragment,null,React.createElement("div",{className:"po-row"},React.createElement(R,{label:"Run",value:r.folder,options:L(r.folders),onChange:t}),React.createElement(v,{..._o,label:"New",color:"secondary"})),React.createElement($r,{run:r}),r.result&&React.createElement(Dr,{result:r.result})):React.createElement(O,{title:"Teach the tagger your own labels",actions:[_o]},React.createElement("p",null,"No training yet. A few hundred labelled or reviewed people are enough, and take seconds once they are tagged.")))}function $r({run:e}){let t=(0,Po.useContext)(k),o=(0,To.useNotification)();function r(){T(t,"cancel_training",{folder:e.folder}).catch(n=>o({msg:N(n),variant:"error"}))}return React.createElement("section",{className:"po-card","aria-label":"Status"},React.createElement("div",{className:"po-row"},React.createElement("p",{className:"po-grow"},e.result?.headline," ",e.text),React.createElement(j,{is:e.status})),e.history.length>0&&React.createElement("div",{className:"po-columns"},React.createElement(Ro,{history:e.history,of:"loss",title:"loss",color:J(0)}),React.createElement(Ro,{history:e.history,of:"balanced_accuracy",title:"held-out accuracy",color:J(1)})),React.createElement("div",{className:"po-row"},e.result&&React.createElement(v,{operator:"tag",label:"Tag with this model",params:e.result.tag,variant:"contained"}),e.status==="running"&&React.createElement(Oo.Button,{size:"small",variant:"outlined",color:"secondary",onClick:r},"Stop after this batch")))}function Ro({history:e,of:t,title:o,color:r}){let n=e.flatMap(a=>a[t]===null?[]:[[a.epoch,a[t]]]);if(!n.length)return null;let s={title:"epoch",range:me(n.map(([a])=>a)),isWhole:!0};return React.createElement(ue,{x:s,y:{title:o,range:me(n.map(([,a])=>a))},height:190},a=>{let l=n.map(([p,i])=>a(p,i));return React.createElement(React.Fragment,null,React.createElement(ye,{through:l,color:r}),l.map(([p,i])=>React.createElement("circle",{key:p,cx:p,cy:i,r:3,fill:r})))})}function Dr({result:e}){let t=r=>r?.toFixed(2)??"\u2013",o=(r,{zero_shot:n,trained:s})=>React.createElement(z,{key:r,label:r,share:s??0,mark:n,tone:"plain",figure:s===null?"too few":`${t(n)} \u2192 ${t(s)}`});return React.createElement(React.Fragment,null,React.createElement("section",{className:"po-card","aria-label":"Result"},React.createElement("div",{className:"po-row po-wrap"},React.createElement("h3",{className:"po-grow"},"Balanced accuracy on held-out people"),React.createElement("span",{className:"po-key po-key-mark"},"before training")),React.createElement("div",null,e.dimensions.map(r=>o(r.kept==="trained"?r.dimension:`${r.dimension} (stays zero-shot)`,r)))),React.createElement(P,{title:"Each value's labels, and its recall"},React.createElement("div",null,e.classes.map(r=>o(`${r.dimension}: ${r.value} (${f(r.count)})`,r)))))}var Ve=[{name:"Findings",pages:[["findings","Findings"]]},{name:"Explore",pages:[["explore","Rates"],["coverage","Coverage"]]},{name:"Review",pages:[["review","Review"]]},{name:"Compare",pages:[["compare","Compare"]]},{name:"Fix",pages:[["suspects","Check labels"],["fix","Mine and verify"]]},{name:"Tags",pages:[["labels","Labels"],["teach","Your own"],["quality","Quality"],["training","Training"]]}];function Eo(e){return Ve.find(t=>t.pages.some(([o])=>o===e))??Ve[0]}function zo({name:e,home:t}){function o(r,n){if(!t.report)return t.start&&React.createElement(yo,{start:t.start,purpose:n});let s=JSON.stringify(t.reports.find(({key:a})=>a===t.report?.key));return React.createElement(React.Fragment,null,React.createElement(wo,{reports:t.reports,report:t.report}),React.createElement(r,{key:s,report:t.report}))}switch(e){case"explore":return o(Xt,"Explore the miss rate along any attribute");case"coverage":return React.createElement(Qt,null);case"review":return o(xo,"Confirm a finding by looking at its people");case"compare":return React.createElement(Wt,null);case"suspects":return React.createElement(No,null);case"fix":return o(ao,"Find training examples, and verify the fix");case"labels":return React.createElement(lo,null);case"teach":return React.createElement(So,null);case"quality":return React.createElement(bo,null);case"training":return React.createElement(Ao,null);default:return o(no,"Which people does your detector miss?")}}var Lr=2e4;function $o({schema:e}){let t=(0,Bo.useRecoilValue)(Je.datasetName);if(!t)return null;let{opening:o}=e.view;return At(o.dataset,"home",{key:null},o.answer),React.createElement(k.Provider,{value:t},React.createElement(qr,{key:t,dataset:t}))}function qr({dataset:e}){let[t,o]=g("page","findings"),[r,n]=g("last pages",{}),{home:s,jobs:a}=Fr(),{grid:l,isChanging:p,clear:i}=jr();(0,V.useEffect)(()=>Dt(e),[e]);let d=Eo(t);function c(m){n({...r,[d.name]:t}),o(m)}return React.createElement("div",{className:"po-panel","data-cy":"pearl-ops",onKeyDown:Ir},React.createElement("header",{className:"po-header"},React.createElement(X.Tabs,{value:d.name,variant:"scrollable",scrollButtons:!1,"aria-label":"pearl-ops"},Ve.map(({name:m,pages:w})=>React.createElement(X.Tab,{key:m,value:m,label:m,onClick:()=>m===d.name||c(r[m]??w[0][0])}))),l.shown&&React.createElement(X.Button,{size:"small",color:"secondary",onClick:i},"Show all"),p&&React.createElement(X.LinearProgress,{className:"po-changing","aria-label":"Filtering the grid"})),React.createElement("div",{className:"po-body",role:"tabpanel","aria-label":d.name},React.createElement(It,{jobs:a}),d.pages.length>1&&React.createElement(Q,{label:`Pages of ${d.name}`,value:t,options:d.pages,onChange:c}),React.createElement(S.Provider,{value:l},React.createElement(H,{from:s},m=>React.createElement(Te.Provider,{value:m.stamp},React.createElement(zo,{name:t,home:m}))))))}function Ir(e){["Enter","ArrowUp","ArrowDown"].includes(e.key)&&e.stopPropagation()}function Fr(){let[e]=g("report",null),[t,o]=(0,V.useState)(0),r=y("home",{key:e},t),{stamp:n,jobs:s,isBusy:a}=Bt(),l=r.problem?"":r.answer?.stamp,p=(0,V.useRef)(0);return(0,V.useEffect)(()=>{if(n===void 0||l===void 0||n===l)return;let i=a?p.current+Lr-Date.now():0,d=setTimeout(()=>{p.current=Date.now(),o(c=>c+1)},i);return()=>clearTimeout(d)},[n,l,a]),{home:r,jobs:s}}function jr(){let e=(0,Je.useNotification)(),[t,o]=(0,V.useState)(null),[r,n]=(0,V.useState)(0),s=(0,V.useRef)(Promise.resolve());function a(l,p){o(l),n(i=>i+1),s.current=s.current.then(p).catch(i=>e({msg:N(i),variant:"error"})).finally(()=>n(i=>i-1))}return{grid:{shown:t,show:(l,p,i)=>a(l,()=>Ae(p,i))},isChanging:r>0,clear:()=>a(null,()=>(0,Mo.executeOperator)("@voxel51/operators/clear_view"))}}var Do=`/* Colours come from the App's theme, so that both of its modes work. */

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

.po-replaced {
  display: contents;
}

.po-replaced[aria-busy="true"] > .po-card {
  opacity: 0.4;
  pointer-events: none;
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

/* Room for the labels, which stand on their fields' top edge. */
.po-card > :has(> .po-field) {
  row-gap: 12px;
  margin-top: 6px;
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
  font-size: 13px;
  white-space: nowrap;
}

.po-panel .MuiButton-outlinedSecondary:enabled {
  border-color: color-mix(in srgb, var(--text) 25%, transparent);
  color: var(--text);
}

.po-panel .MuiButton-outlinedPrimary:enabled {
  border-color: currentcolor;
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
  font-size: 13px;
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

/* Narrow panels */

@container (max-width: 460px) {
  .po-header .MuiTab-root {
    padding: 0 1.3cqi;
    font-size: 13px;
  }

  .po-panel .po-narrow {
    flex: 1 0 80px;
  }

  .po-with-crops .po-bar-row {
    grid-template-areas: "label figure crops" "bar bar crops";
    grid-template-columns: 1fr auto 76px;
    row-gap: 0;
  }

  .po-with-crops .po-bar {
    grid-area: bar;
  }

  .po-with-crops .po-strip {
    grid-area: crops;
  }

  .po-stage {
    --height: clamp(180px, 30vh, 320px);
  }
}
`;var Kr={findings:"report",compare:"comparison",suspects:"suspects in review",training:"training run"},ut=class extends he.Operator{get config(){return new he.OperatorConfig({name:"turn_to_page",label:"Turn to a page of the pearl-ops panel",unlisted:!0})}async execute({datasetName:t,params:o}){let r=Kr[String(o.page)];r&&Pe(t,r,null),Pe(t,"page",o.page)}};document.head.append(Object.assign(document.createElement("style"),{textContent:Do}));(0,he.registerOperator)(ut,we);(0,Ge.registerComponent)({name:"PearlOpsPanel",label:"pearl-ops",type:Ge.PluginComponentType.Component,component:$o});})();
